// Connects VS Code to `ges lsp` and `ges debug`.
'use strict';

const vscode = require('vscode');
const {LanguageClient} = require('vscode-languageclient/node');

let client;

function command() {
    return vscode.workspace.getConfiguration('ges').get('path') || 'ges';
}

async function startServer(watcher) {
    client = new LanguageClient('ges', 'Game Event Script', {command: command(), args: ['lsp']}, {
        documentSelector: [
            {scheme: 'file', language: 'ges'},
            {scheme: 'untitled', language: 'ges'},
            {scheme: 'file', pattern: '**/*.catalog'},
        ],
        synchronize: {fileEvents: watcher},
    });
    try {
        await client.start();
    } catch (error) {
        vscode.window.showErrorMessage(`Cannot start '${command()} lsp'. Install ges, or set ges.path. (${error})`);
    }
}

async function stopServer() {
    if (client?.isRunning()) {
        await client.stop();
    }
}

/** A running game speaks the protocol itself, on a port of this machine. */
function createDebugAdapterDescriptor(session) {
    return session.configuration.request === 'attach'
        ? new vscode.DebugAdapterServer(session.configuration.port, '127.0.0.1')
        : new vscode.DebugAdapterExecutable(command(), ['debug'], {cwd: session.workspaceFolder?.uri.fsPath});
}

/** Without a launch.json, F5 runs the open script. */
function resolveDebugConfiguration(_folder, configuration) {
    const document = vscode.window.activeTextEditor?.document;
    if (configuration.request || document?.languageId !== 'ges') {
        return configuration;
    }
    const role = document.fileName.endsWith('.test.ges') ? 'test' : 'program';
    return {...configuration, type: 'ges', request: 'launch', name: 'Debug this script', [role]: document.fileName};
}

async function activate(context) {
    const watcher = vscode.workspace.createFileSystemWatcher('**/*.{ges,gesd,catalog}');
    context.subscriptions.push(
        watcher,
        vscode.debug.registerDebugAdapterDescriptorFactory('ges', {createDebugAdapterDescriptor}),
        vscode.debug.registerDebugConfigurationProvider('ges', {resolveDebugConfiguration}),
        vscode.workspace.onDidChangeConfiguration(async (change) => {
            if (change.affectsConfiguration('ges.path')) {
                await stopServer();
                await startServer(watcher);
            }
        }));
    await startServer(watcher);
}

module.exports = {activate, deactivate: stopServer};

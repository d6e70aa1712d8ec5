// Drives the debugger with Microsoft's test client. tests/e2e/test_debugger.py installs that and runs this.
"use strict";
const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const GES = path.join(process.env.GES_BIN, "ges");
const GAME = path.join(process.env.GES_BIN, "example-game-loop-dev");
const EXAMPLE = path.resolve(__dirname, "../../examples/game_loop");
const THREAD = { threadId: 1 };

const SCRIPT = `constant $bonus be 10
function twice(_ n) be n * 2
on Main(args) {
    let items be [1, 2, [hp: 3]]
    :state.set("gold", 5)
    for x in [4, 5, 6] {
        let y be twice(x)
        emit ConsoleOut(y)
    }
    let longer be items | [9]
    emit after 20ms Later(what: longer)
    emit Soon(text: "é") with #urgent
    if let first be args[1] {
        let z be 1
        emit ConsoleOut(first, z)
    } else {
        let z be 2
        emit ConsoleOut(z)
    }
    emit ConsoleOut("done")
}
on Soon(text) {
    emit ConsoleOut(text)
}
on Later(what) {
    emit ConsoleOut(what[:count])
}
`;

class Session extends DebugClient {
    output = "";

    constructor(t) {
        super(GES, "debug", "ges", { cwd: os.tmpdir() });
        this.defaultTimeout = 60000;
        this.on("output", (event) => (this.output += event.body.output));
        t.after(() => this.stopAdapter());
    }

    /** Does something, and gives the stack at the stop that follows. */
    async stopAfter(action, reason) {
        const [stopped] = await Promise.all([this.waitForEvent("stopped"), action()]);
        assert.equal(stopped.body.reason, reason);
        return (await this.stackTraceRequest(THREAD)).body.stackFrames;
    }

    async step(request, reason = "step") {
        return (await this.stopAfter(() => this.send(request, THREAD), reason)).map((frame) => frame.line);
    }

    async begin(request, attributes, file, breakpoints = []) {
        await this.initializeRequest();
        await Promise.all([this.waitForEvent("initialized"), this.send(request, attributes)]);
        return (await this.setBreakpointsRequest({ source: { path: file }, breakpoints })).body.breakpoints;
    }

    async unfold(variablesReference, page) {
        return (await this.variablesRequest({ variablesReference, ...page })).body.variables;
    }

    async scope(name, frameId = 1) {
        const { scopes } = (await this.scopesRequest({ frameId })).body;
        return texts(await this.unfold(scopes.find((scope) => scope.name === name).variablesReference));
    }

    async value(expression, frameId = 1) {
        return (await this.evaluateRequest({ expression, frameId })).body;
    }

    async finish(request = "continue") {
        const [exited] = await Promise.all([this.waitForEvent("exited"), this.send(request, THREAD)]);
        await this.disconnectRequest();
        return exited.body.exitCode;
    }
}

function texts(variables) {
    return Object.fromEntries(variables.map((variable) => [variable.name, variable.value]));
}

function write(t, text) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gés-"));
    t.after(() => fs.rmSync(folder, { recursive: true }));
    fs.writeFileSync(path.join(folder, "a.ges"), text);
    return path.join(folder, "a.ges");
}

async function launch(t, text, breakpoints, attributes) {
    const program = write(t, text);
    const client = new Session(t);
    await client.start();
    return { client, program, set: await client.begin("launch", { program, ...attributes }, program, breakpoints) };
}

function lineOf(file, text) {
    return fs.readFileSync(file, "utf8").split("\n").findIndex((line) => line.includes(text)) + 1;
}

test("the client's own scenario hits a breakpoint", async (t) => {
    const program = write(t, SCRIPT);
    const client = new Session(t);
    await client.start();
    await client.hitBreakpoint({ program }, { path: program, line: 10 });
    await client.disconnectRequest();
});

for (const [name, text] of [["plain", SCRIPT], ["BOM and CRLF", "\uFEFF" + SCRIPT.replaceAll("\n", "\r\n")]]) {
    test(`steps in, over and out: ${name}`, async (t) => {
        const { client } = await launch(t, text, [], { stopOnEntry: true });
        assert.equal((await client.step("configurationDone", "entry"))[0], 4);
        assert.deepEqual(await client.scope("Variables"), { args: "[]" });
        for (const line of [5, 6, 7]) assert.deepEqual(await client.step("next"), [line]);
        assert.deepEqual(await client.step("stepIn"), [2, 7]);
        assert.deepEqual(await client.scope("Variables"), { n: "4" });
        assert.deepEqual(Object.keys(await client.scope("Variables", 2)), ["args", "items", "x"]);
        assert.deepEqual(await client.step("stepOut"), [8]);
        assert.equal((await client.scope("Variables")).y, "8");
        for (const line of [7, 8, 7, 8, 10]) assert.deepEqual(await client.step("next"), [line]);
        assert.deepEqual(Object.keys(await client.scope("Variables")), ["args", "items"]);
        assert.deepEqual(await client.step("stepOut"), [23]);
        assert.equal(await client.finish(), 0);
        assert.match(client.output, /^8\n10\n12\n2\ndone\né\n4\n/);
    });
}

test("shows variables, the message, the queue, the timers and the state", async (t) => {
    const lines = [{ line: 8, condition: "twice(x) = $bonus" }, { line: 18 }, { line: 22 }, { line: 99 }];
    const { client, program, set } = await launch(t, SCRIPT, lines);
    assert.deepEqual(set.map((each) => each.verified && each.line), [8, 18, 23, false]);
    await client.step("configurationDone", "breakpoint");
    assert.equal((await client.scope("Variables")).x, "5");

    assert.deepEqual(await client.step("continue", "breakpoint"), [18]);
    // The machine has made `longer` out of `items` in place.
    assert.deepEqual(await client.scope("Variables"),
                     { args: "[]", items: "[1, 2, [hp: 3]]", longer: "[1, 2, [hp: 3], 9]", z: "2" });
    const [third, ...others] = await client.unfold((await client.value("items")).variablesReference, { start: 2, count: 5 });
    assert.deepEqual([third.name, others], ["[3]", []]);
    assert.deepEqual(texts(await client.unfold(third.variablesReference)), { hp: "3" });
    assert.deepEqual(await client.scope("State"), { gold: "5" });
    assert.match((await client.scope("Queue"))["[4]"], /^Soon\(text: "é"\) with #urgent, from Main at .*a\.ges:12$/);
    assert.match((await client.scope("Timers"))["[1]"], /^Later\(.* in [\d.e-]+s, from .*:11$/);
    assert.equal((await client.scope("Message"))["(sender)"], "the engine");

    assert.equal((await client.value('items[3].hp + twice(z) + :state.get("gold")')).result, "12");
    await assert.rejects(client.value(':state.set("gold", 0)'), /could change the game/);
    await assert.rejects(client.value("y"), /\by\b/);
    await assert.rejects(client.value("1 +"));
    assert.deepEqual(await client.scope("State"), { gold: "5" });

    await client.step("continue", "breakpoint");
    assert.deepEqual(await client.scope("Message"), {
        "(message)": "Soon(text)", "(sender)": `Main at ${program}:12`, "(tags)": "#urgent", text: '"é"' });
    assert.equal(await client.finish(), 0);
});

test("a condition sees the loop's variable on one line, and a broken one stops", async (t) => {
    const text = "on Main(args) {\n    for x in [1, 2, 3] emit ConsoleOut(x)\n    emit ConsoleOut(args)\n}\n";
    const { client } = await launch(t, text, [{ line: 2, condition: "x = 3" }, { line: 3, condition: "x = 3" }], { args: ["-a"] });
    await client.step("configurationDone", "breakpoint");
    assert.deepEqual(await client.scope("Variables"), { args: '["-a"]', x: "3" });
    assert.deepEqual(await client.step("continue", "breakpoint"), [3]);
    assert.match(client.output, /condition failed/);
    await client.finish();
});

test("stops on a limit and on an error, if asked", async (t) => {
    const endless = "on Main(args) {\n    for i from 1 to 1000 { emit ConsoleErr(i) }\n}\n";
    let { client } = await launch(t, endless, [], { options: ["--max-loops", "5"] });
    assert.deepEqual(await client.step("configurationDone", "exception"), [2]);
    assert.match((await client.exceptionInfoRequest(THREAD)).body.description, /MaxLoopIterations/);
    assert.equal(await client.finish(), 1);

    const failing = 'on Main(args) {\n    let key be [1]\n    :state.set(key, 1)\n}\n';
    ({ client } = await launch(t, failing));
    assert.deepEqual(await client.step("configurationDone", "exception"), [3]);
    assert.equal((await client.scope("Variables")).key, "[1]");
    assert.equal(await client.finish(), 1);

    ({ client } = await launch(t, failing));
    await client.setExceptionBreakpointsRequest({ filters: ["limit"] });
    assert.equal(await client.finish("configurationDone"), 1);
    assert.match(client.output, /state\.invalidKey/);
});

test("arguments of the wrong kind get an answer, and the stop holds", async (t) => {
    const { client } = await launch(t, SCRIPT, [{ line: 18 }]);
    await client.step("configurationDone", "breakpoint");
    const fields = ["frameId", "variablesReference", "start", "count", "startFrame", "levels", "expression", "source",
                    "sourceReference", "breakpoints", "filter"];
    for (const command of ["stackTrace", "scopes", "variables", "evaluate", "source", "setBreakpoints", "exceptionInfo", "launch"]) {
        for (const odd of [null, -1, 2 ** 53, 1.5, "", "1)) } on X {", [[]], { path: "x" }]) {
            const spoiled = Object.fromEntries(fields.map((field) => [field, odd]));
            for (const sound of [{}, { frameId: 1, variablesReference: 2, breakpoints: [odd, { line: odd, condition: odd }] }]) {
                await client.send(command, { ...spoiled, ...sound }).catch((error) => assert.ok(error.message));
            }
        }
    }
    assert.equal((await client.value("z")).result, "2");
    assert.equal(await client.finish(), 0);
});

test("debugs a compiled program from its own copy of the source, with a scenario", async (t) => {
    const source = write(t, "on Hit(amount) {\n    emit ConsoleOut(amount)\n}\n");
    const scenario = write(t, "on initialization {\n    emit Hit(amount: 3m)\n}\n");
    const folder = path.dirname(source);
    assert.equal(spawnSync(GES, ["compile", "a.ges", "-o", "a.gesb"], { cwd: folder }).status, 0);
    fs.rmSync(source);
    const client = new Session(t);
    await client.start();
    await client.begin("launch", { program: path.join(folder, "a.gesb"), scenario, sourceRoot: "" }, scenario, [{ line: 2 }]);
    assert.equal((await client.stopAfter(() => client.configurationDoneRequest(), "breakpoint"))[0].source.path, scenario);
    const [frame] = await client.stopAfter(() => client.nextRequest(THREAD), "step");
    assert.match((await client.sourceRequest(frame.source)).body.content, /^on Hit/);
    assert.equal((await client.scope("Message")).amount, "3m");
    assert.equal(await client.finish(), 0);
});

test("pauses a script that runs on timers", async (t) => {
    const { client } = await launch(t, "on Main(args) { emit Again }\non Again { emit after 5ms Again }\n");
    await client.configurationDoneRequest();
    assert.equal((await client.step("pause", "pause")).length, 1);
    await client.disconnectRequest();
});

test("debugs a project's tests", async (t) => {
    const [rules, tests] = ["rules.ges", "rules.test.ges"].map((name) => path.join(EXAMPLE, name));
    const client = new Session(t);
    await client.start();
    const line = lineOf(rules, "if not unit.alive");
    await client.begin("launch", { test: tests, options: ["--project", path.join(EXAMPLE, "ges-project.gesd")] }, rules, [{ line }]);
    assert.deepEqual(await client.step("configurationDone", "breakpoint"), [line]);
    await client.setBreakpointsRequest({ source: { path: rules }, breakpoints: [] });
    assert.equal((await client.stopAfter(() => client.stepOutRequest(THREAD), "step"))[0].source.path, tests);
    assert.equal(await client.finish(), 0);
    assert.match(client.output, /\d+ passed, 0 failed/);
});

test("attaches to the example game, which ends as it would have", async (t) => {
    const game = spawn(GAME, ["--debug", "0"]);
    t.after(() => game.kill());
    let printed = "";
    game.stdout.on("data", (text) => (printed += text));
    const closed = once(game, "close");
    const [notice] = await once(game.stderr, "data");
    const client = new Session(t);
    await client.start(Number(/port (\d+)/.exec(notice)[1]));
    const rules = path.join(EXAMPLE, "rules.ges");
    const [start, hit] = [lineOf(rules, "emit Shoot"), lineOf(rules, "if not unit.alive")];
    const set = await client.begin("attach", {}, rules, [{ line: start }, { line: hit, condition: 'unit.name = "wolf"' }]);
    assert.ok(set.every((each) => each.verified));
    assert.deepEqual(await client.step("configurationDone", "breakpoint"), [start]);
    const [frame] = await client.stopAfter(() => client.continueRequest(THREAD), "breakpoint");
    assert.deepEqual([frame.source.path, frame.line], [rules, hit]);
    assert.match((await client.scope("Message"))["(sender)"], /^Shoot at .*rules\.ges:\d+$/);
    assert.equal(texts(await client.unfold((await client.value("unit")).variablesReference)).name, '"wolf"');
    assert.equal((await client.value("distanceToGate(unit) < $bowRange")).result, "true");
    await assert.rejects(client.value(":world.units()"), /could change the game/);
    await client.setBreakpointsRequest({ source: { path: rules }, breakpoints: [] });
    for (let count = 0; count < 40; count++) await client.step("stepIn");
    assert.equal(await client.finish(), 0);
    assert.deepEqual(await closed, [0, null]);
    assert.equal(printed, spawnSync(GAME, { encoding: "utf8" }).stdout);
});

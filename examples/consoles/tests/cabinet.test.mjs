// What only gasm and wasmcart have: assets, pads, sound and a save of our own format.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Gasm } from './hosts/gasm.mjs';
import { built, COLUMNS, compiled } from './hosts/host.mjs';
import { cart, manifest, Wasmcart } from './hosts/wasmcart.mjs';
import { begin, crash, eat, headOf, scoreOf, waitForEnd } from './player.mjs';

function withScript(Host, file) {
    return new Host({ assets: { rom: file }, files: { 'assets/game.gesb': file } });
}

for (const Host of [Gasm, Wasmcart]) {
    describe(Host.name, () => {
        test('a missing, empty, short or foreign script is logged and shown', () => {
            const cases = [
                [undefined, /cannot be read/],
                [Buffer.alloc(0), /cannot be read/],
                [built('game.gesb').subarray(0, 500), /^decode\./],
                [Buffer.from('on Start { emit Log(text: 1) }'), /^decode\.invalidMagic/],
            ];
            for (const [file, message] of cases) {
                const host = begin(withScript(Host, file));
                assert.equal(host.log.length, 1);
                assert.match(host.log[0], message);
                assert.match(host.rows()[20], message);
                host.exports.gasm_exit?.();
            }
        });

        test('Start begins the game with a tone of 440 Hz for a tenth of a second', () => {
            const host = new Host();
            host.frame();
            assert.ok(host.samples.every(sample => sample === 0));
            host.pads[0] = host.menuButtons.start;
            const sound = [];
            for (let frame = 0; frame < 30; frame++) {
                host.frame();
                sound.push(...host.samples);
            }
            assert.ok(Math.abs(sound.length - host.sampleRate / 2) <= 1);
            assert.ok(sound.every(sample => Math.abs(sample) <= 1));
            assert.ok(Math.abs(sound.filter(sample => sample !== 0).length - host.sampleRate / 10) <= 1);
            assert.equal(sound.filter((sample, index) => sample < 0 && sound[index - 1] > 0).length, 44);
            assert.doesNotMatch(host.text(), /PAUSED|to play/, 'a held button counts once');
        });

        test('unknown buttons and spare pads change nothing', () => {
            const [quiet, noisy] = [0, 1].map(() => begin(new Host({ hashed: true })));
            noisy.pads = [0xf03c, 0xf000, 0xffff, 0xffff];
            [quiet, noisy].forEach(host => host.frames(20));
            assert.deepEqual(noisy.state, quiet.state);
        });

        test('player 2 joins with any button but Select', () => {
            for (let bit = 0; bit < 12; bit++) {
                const host = new Host();
                host.pads[1] = 1 << bit;
                host.frames(2);
                assert.equal(host.log.includes('Player 2 joined'), 1 << bit !== host.menuButtons.select, `bit ${bit}`);
            }
        });

        test('an erased save counts as none', () => {
            assert.match(begin(new Host({ save: Buffer.alloc(8, 0xff) })).rows()[0], /Best 0 /);
        });

        test('a run without a seed repeats', () => {
            const [first, second] = [0, 1].map(() => begin(new Host({ seed: null, hashed: true })));
            assert.deepEqual(first.state, second.state);
        });

        test('the title comes back after a game, and later games allocate nothing', () => {
            const host = new Host();
            const counts = [];
            for (let game = 0; game < 3; game++) {
                eat(begin(host), 10);
                crash(host);
                waitForEnd(host);
                host.frame();
                assert.match(host.text(), /to play/);
                assert.match(host.rows()[0], new RegExp(`Player 1 {2}0 +Best ${host.savedBest()} `));
                counts.push(host.exports.console_allocation_count());
            }
            assert.equal(new Set(counts).size, 1);
        });
    });
}

describe('gasm alone', () => {
    test('it imports nothing from WASI, the GPU or the network', () => {
        const modules = WebAssembly.Module.imports(compiled('gasm.wasm')).map(entry => entry.module);
        assert.deepEqual(new Set(modules), new Set(['gasm', 'gasm:storage']));
    });

    test("the frames do not depend on the runner's clock", () => {
        const [steady, slow] = [1000 / 60, 41].map(frameMs => begin(new Gasm({ frameMs, hashed: true })));
        [steady, slow].forEach(host => host.frames(30));
        assert.deepEqual(slow.state, steady.state);
    });

    test('a save of the wrong size and a seed that is too long are ignored', () => {
        const plain = begin(new Gasm({ seed: null })).text();
        for (const options of [{ save: Buffer.alloc(3, 1) }, { save: Buffer.alloc(99, 1) }, { seed: '1'.repeat(99) }]) {
            assert.equal(begin(new Gasm({ seed: null, ...options })).text(), plain);
        }
    });

    test('a failed save is logged, and tried again on exit', () => {
        const host = begin(new Gasm());
        host.storageIsFull = true;
        eat(host, 10);
        crash(host);
        assert.deepEqual([host.savedBest(), host.log.at(-1)], [0, 'The best score could not be saved.']);
        host.storageIsFull = false;
        host.exports.gasm_exit();
        assert.equal(host.savedBest(), scoreOf(host, 0));
    });
});

describe('wasmcart alone', () => {
    test('the cart holds its manifest, the module and the script', () => {
        assert.deepEqual(manifest,
            { name: 'Glowworms', version: '1.0.0', abi: 3, entry: 'cart.wasm', players: 2, keyboard: true });
        assert.ok(cart['cart.wasm'].equals(built('wasmcart.wasm')));
        assert.ok(cart['assets/game.gesb'].equals(built('game.gesb')));
        const { version, flags } = new Wasmcart().info;
        assert.deepEqual({ version, flags }, { version: 3, flags: 0x11 });
    });

    test('two players share the keyboard', () => {
        const host = new Wasmcart();
        host.connected.fill(false);
        const type = (...keys) => [keys, []].forEach(held => {
            host.keys = new Set(held);
            host.frame();
        });
        const [enter, down, w, f1, unassigned] = [0x28, 0x51, 0x1a, 0x3a, 0xff];
        type(w);
        type(enter);
        const [first, second] = [headOf(host, 0), headOf(host, 1)];
        type(down, w, f1, unassigned);
        host.frames(8);
        assert.deepEqual([headOf(host, 0), headOf(host, 1)], [first + COLUMNS, second - COLUMNS]);
    });

    test('unplugging the second pad is leaving', () => {
        const host = new Wasmcart();
        host.seatSecond();
        host.connected[1] = false;
        host.frame();
        assert.equal(host.log.at(-1), 'Player 2 left');
    });

    test('a stall costs one step and does not lap the audio ring, and a broken clock stops time', () => {
        const host = begin(new Wasmcart());
        const head = headOf(host, 0);
        host.frame(60000);
        assert.equal(host.samples.length, host.info.audioCapacity - 1);
        [-1e9, NaN, Infinity, 0].forEach(delta => host.frame(delta));
        assert.deepEqual([headOf(host, 0), host.log], [head + 2, ['Player 1 joined']]);
    });
});

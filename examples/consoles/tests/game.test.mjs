// The game and the vocabulary, on all three consoles alike.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Gasm } from './hosts/gasm.mjs';
import { built, COLUMNS } from './hosts/host.mjs';
import { shapes } from './hosts/pixels.mjs';
import { Shellcade } from './hosts/shellcade.mjs';
import { Wasmcart } from './hosts/wasmcart.mjs';
import { begin, crash, eat, headOf, replay, roam, scoreOf, trial, waitForEnd, waitUntil } from './player.mjs';

const HOSTS = [Gasm, Wasmcart, Shellcade];
const outcome = ({ state }) => [state.videoHash, state.audioHash, state.log];

const FAULTS = [
    [6, /^probe\.ges\(\d+,\d+\): runtime\.limitReached: .*MaxExecutionSteps/],
    [7, /^probe\.ges\(\d+,\d+\): runtime\.limitReached: .*MaxMemoryBytes/],
    [8, /runtime\.limitReached: .*MaxQueuedMessagesPerRun/],
    [9, /^In Draw, 'color' must be a colour such as #red\.$/],
    [10, /^Nothing handles Draw\(x,y\)\.$/],
    [11, /^In Best, 'player' must be 1 or 2\.$/],
    [12, /^In Tone, 'hertz' must be a number\.$/],
    [14, /^probe\.ges\(\d+,\d+\): runtime\.limitReached: .*MaxInstructionWork/],
];

for (const Host of HOSTS) {
    describe(Host.name, () => {
        // No console's ABI bounds a module. This catches what is linked by accident, such as the Unicode tables.
        test('the module is at most 600 KiB', () => {
            assert.ok(built(`${Host.name.toLowerCase()}.wasm`).length <= 600 * 1024);
        });

        test('a game runs from the title to its end, and the best score is there next time', () => {
            const host = new Host();
            host.frame();
            assert.match(host.rows()[0], /● Player 1 {2}0 +Best 0/);
            assert.match(host.text(), /Press Start or Enter to play/);
            eat(begin(host), 60);
            crash(host);
            const score = scoreOf(host, 0);
            assert.ok(score >= 60);
            assert.match(host.rows()[12], new RegExp(`New best: ${score} `));
            waitForEnd(host);
            assert.deepEqual(host.log.slice(0, 2), ['Player 1 joined', 'Game over']);
            assert.equal(host.savedBest(), score);

            const later = begin(new Host({ save: host.save() }));
            assert.match(later.rows()[0], new RegExp(`Best ${score} `));
            crash(later);
            assert.match(later.rows()[12], /Top score: /);
            assert.equal(later.savedBest(), score, 'a lower score is not saved');
        });

        test('the same seed and input give the same hashes, and another seed does not', () => {
            const first = begin(new Host({ hashed: true }));
            const moves = eat(first, 10);
            const [same, other] = [7, 8].map(seed => begin(new Host({ hashed: true, seed })));
            [same, other].forEach(host => replay(host, moves));
            assert.deepEqual(outcome(same), outcome(first));
            assert.notEqual(other.state.videoHash, first.state.videoHash);
        });

        test('a snapshot from mid-game plays on exactly as the original does', () => {
            const original = begin(new Host());
            eat(original, 10);
            original.options.hashed = true;
            const copy = original.restored();
            const moves = eat(original, scoreOf(original, 0) + 10);
            replay(copy, moves);
            for (const host of [original, copy]) {
                crash(host);
                waitForEnd(host);
            }
            assert.deepEqual(outcome(copy), outcome(original));
            assert.equal(copy.savedBest(), original.savedBest());
        });

        test('a second player joins, steers their own worm, and pauses the game by leaving', () => {
            const host = new Host();
            host.seatSecond();
            assert.match(host.rows()[0], /Player 1 {2}0 .* Player 2 {2}0/);
            begin(host);
            const [first, second] = [headOf(host, 0), headOf(host, 1)];
            host.press(1, 'up');
            host.frames(20);
            assert.deepEqual([headOf(host, 0), headOf(host, 1)], [first + 2 * 2, second - 2 * COLUMNS]);
            host.unseatSecond();
            assert.deepEqual(host.log, ['Player 1 joined', 'Player 2 joined', 'Player 2 left']);
            host.frames(30);
            assert.match(host.text(), /PAUSED/);
            assert.equal(headOf(host, 0), first + 2 * 2);
        });

        test('nothing is allocated while the game keeps its size', () => {
            const host = begin(new Host());
            eat(host, 100);
            roam(host, 1);
            const memory = () => [host.exports.console_allocation_count(), host.memorySize];
            const [warm, warmFrames] = [memory(), host.state.frames];
            roam(host, 2);
            assert.ok(warm[0] > 0 && host.state.frames > warmFrames + 500);
            assert.deepEqual(memory(), warm);
        });

        test('drawing is clipped, and takes any value and any character', () => {
            const host = trial(Host, 0);
            const rows = host.rows().map(row => row.trimEnd());
            assert.deepEqual(rows.slice(0, 5),
                ['ready', `left${'right'.padStart(76)}`, '♥????.', '[1, 2.5m, #x]', '']);
            assert.deepEqual(host.cells()[COLUMNS], { char: 'l', color: 0xc8324b, background: 0x326ec8 });
            assert.equal(host.cells().filter(cell => cell.background === 0x3c9646).length, 4);
            assert.deepEqual(host.log, [`x${'♥'.repeat(341)}`], 'a long line is cut between characters');
        });

        test('a long handler is spread over frames, and input waits for it', () => {
            const host = trial(Host, 1);
            host.press(0, 'b');
            assert.deepEqual([host.rows()[1].trim(), host.log], ['', []]);
            host.frames(20);
            assert.deepEqual([host.rows()[1].trim(), host.log], [String(5050 * 45150), ['1 #b']]);
        });

        test('so is a handler with few instructions and much work inside them', () => {
            const host = trial(Host, 13);
            assert.equal(host.rows()[1].trim(), '');
            waitUntil(host, () => host.rows()[1].trim() !== '');
            assert.deepEqual([host.rows()[1].trim(), host.log], [String(500 * 501 / 2), []]);
        });

        test("a delayed message follows the console's clock", () => {
            const host = trial(Host, 2);
            host.frames(57);
            assert.doesNotMatch(host.text(), /later/);
            host.frames(3);
            assert.match(host.text(), /later/);
        });

        test('a script that never rests does not hang the console', () => {
            const host = trial(Host, 5);
            replay(host, Array(40).fill('b'));
            assert.deepEqual([host.rows()[0].trim(), host.log], ['ready', []]);
        });

        for (const [number, message] of FAULTS) {
            test(`fault ${number} is logged once and stays on the screen`, () => {
                const host = trial(Host, number);
                waitUntil(host, () => host.log.length > 0);
                replay(host, ['b', 'a']);
                assert.equal(host.log.length, 1);
                assert.match(host.log[0], message);
                assert.match(host.rows()[19], /THE SCRIPT HAS STOPPED/);
                assert.equal(host.rows().slice(20).join('').trimEnd(), host.log[0]);
                assert.ok(host.memorySize <= 32 * 1024 * 1024);
            });
        }
    });
}

test('one seed and one set of moves give the same picture on every console', () => {
    const [first, ...others] = HOSTS.map(Host => begin(new Host()));
    const moves = eat(first, 30);
    for (const host of others) {
        replay(host, moves);
        assert.ok(Buffer.from(host.pixels().buffer).equals(Buffer.from(first.pixels().buffer)), host.constructor.name);
    }
});

test('no two characters look alike', () => {
    assert.equal(new Set(shapes.values()).size, 112);
});

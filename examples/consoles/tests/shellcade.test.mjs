// What only shellcade has: meta, rosters, results, deltas and epochs. The host also checks every container it gets.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { COLUMNS } from './hosts/host.mjs';
import { member, Shellcade } from './hosts/shellcade.mjs';
import { CELL_BYTES, decodeMeta, encodeInput, integer, KEYFRAME_BYTES } from './hosts/wire.mjs';
import { begin, crash, eat, headOf, scoreOf, trial, waitForEnd } from './player.mjs';

const NO_INPUT = Buffer.alloc(0);
const [ada, bo, cy] = ['Ada', 'Bo', 'Cy'].map(handle => member(handle));

/** The containers sent during an action. */
function sendsDuring(host, action) {
    host.sends = [];
    action();
    return host.sends.map(send => `${send.isAccepted ? '' : 'rejected '}${send.isKeyframe ? 'keyframe' : 'delta'}`);
}

test('the version and the meta', () => {
    const host = new Shellcade({ boot: false });
    assert.deepEqual(host.callWith('shellcade_abi', NO_INPUT), integer(2, 4));
    assert.deepEqual(decodeMeta(host.callWith('meta', NO_INPUT)), {
        slug: 'glowworms',
        name: 'Glowworms',
        description: 'Eat berries in the dark. Each one makes you longer and faster, and leaves a rock somewhere.',
        players: [1, 2],
        tags: [],
        labels: ['', '', ''],
        leaderboard: { label: 'Score', direction: 0, aggregation: 0, format: 0 },
        configSpecs: 0,
        features: 0,
        heartbeat: 30,
        lifecycle: 0,
        revision: 4,
    });
    const probe = decodeMeta(new Shellcade({ script: 'probe', boot: false }).callWith('meta', NO_INPUT));
    assert.deepEqual([probe.slug, probe.name, probe.description],
        ['probe', 'Probe', 'Tries the "edges" of the vocabulary: Up picks the next trial; A runs it.']);
});

test('a change of roster sends a keyframe, a step a delta, and no change nothing', () => {
    const host = new Shellcade({ roster: [] });
    assert.deepEqual(host.sends, []);
    assert.deepEqual(sendsDuring(host, () => host.join(ada)), ['keyframe']);
    assert.deepEqual(sendsDuring(host, () => host.frames(5)), []);
    assert.deepEqual(sendsDuring(host, () => host.press(0, 'a')), ['delta']);
    assert.deepEqual(sendsDuring(host, () => host.frames(9)), ['delta']);
    assert.ok(host.sends[0].size < 200);
    assert.deepEqual(sendsDuring(host, () => host.join(bo)), ['keyframe']);
    assert.deepEqual(sendsDuring(host, () => host.leave(1)), ['keyframe']);
});

test('a delta as large as a keyframe is sent as one', () => {
    const last = number => trial(Shellcade, number).sends.map(({ isKeyframe, size }) => [isKeyframe, size]).at(-1);
    assert.deepEqual(last(3), [true, KEYFRAME_BYTES]);
    assert.deepEqual(last(4), [false, KEYFRAME_BYTES - COLUMNS * CELL_BYTES]);
});

test('a rejected delta is sent again in the same callback, as a keyframe with the new epoch', () => {
    const [host, control] = [new Shellcade(), new Shellcade()];
    const enter = room => room.call('input', encodeInput(0, 1, 0, 1));
    host.state.epoch = 0xfffffff0;
    assert.deepEqual(sendsDuring(host, () => enter(host)), ['rejected delta', 'keyframe']);
    assert.equal(host.sends[1].epoch, 0xfffffff1);
    enter(control);
    assert.ok(host.grid.equals(control.grid));
    assert.deepEqual(sendsDuring(host, () => host.frames(10)), ['delta']);
    assert.equal(host.sends[0].epoch, 0xfffffff1);
});

test('a woken room repaints through a rejection, and knows its players in another order', () => {
    const host = begin(new Shellcade({ roster: [ada, bo] }));
    const woken = host.restored();
    woken.state.roster.reverse();
    host.press(0, 'down');
    woken.press(1, 'down');
    host.frames(8);
    assert.deepEqual(sendsDuring(woken, () => woken.frames(8)), ['rejected delta', 'keyframe']);
    assert.ok(woken.grid.equals(host.grid));
});

test('short payloads, unknown input and strangers change nothing', () => {
    const [host, control] = [0, 1].map(() => begin(new Shellcade({ hashed: true })));
    const down = encodeInput(0, 1, 0, 6);
    const tails = { start: NO_INPUT, wake: NO_INPUT, leave: integer(0, 4), input: down, join: NO_INPUT };
    for (const [name, tail] of Object.entries(tails)) {
        const whole = Buffer.concat([host.context(), tail]);
        for (let length = 0; length < whole.length; length++) {
            host.callWith(name, whole.subarray(0, length));
        }
    }
    for (const count of [2, 0xfffd, 0xfffe, 0xffff]) {
        const context = host.context();
        context.writeUInt16LE(count, 22);
        host.callWith('wake', context);
    }
    const unknown = [[0, 2, 0x6a, 6], [0, 1, 0x6a, 0], [0, 1, 0, 200], [0, 0, 0x16a, 6], [1, 1, 0, 6], [-1, 1, 0, 6]];
    unknown.forEach(fields => host.call('input', encodeInput(...fields)));
    host.call('leave', integer(5, 4));
    [host, control].forEach(room => room.frames(20));
    assert.deepEqual(host.state, control.state);
});

test('letters steer too, and trailing bytes are ignored', () => {
    const host = begin(new Shellcade());
    const head = headOf(host, 0);
    host.call('input', encodeInput(0, 0, 'j'.codePointAt(0), 0), Buffer.from('from a later revision'));
    host.frames(9);
    assert.equal(headOf(host, 0), head + COLUMNS);
});

test('handles are cut to printable ASCII, and guests without an account are told apart', () => {
    const host = new Shellcade({ roster: [member('Zoë\x1b[2J', ''), member('n'.repeat(5000), '')] });
    assert.deepEqual(host.log, ['Zo??[2J joined', `${'n'.repeat(16)} joined`]);
});

test('members past the seats watch until one is free, however many they are', () => {
    const host = new Shellcade({ roster: [ada, bo, cy] });
    host.state.roster.push(...Array.from({ length: 1100 }, (_, index) => member(`watcher ${index}`)));
    host.press(2, 'a');
    assert.match(host.text(), /to play/);
    host.state.roster.length = 3;
    host.leave(0);
    assert.deepEqual(host.log, ['Ada joined', 'Bo joined', 'Ada left', 'Cy joined']);
    assert.match(host.rows()[0], /Cy .* Bo /);
});

test('one account in two terminals is two players, also after hibernation', () => {
    const host = begin(new Shellcade({ roster: [{ ...ada }, { ...ada, connection: 'another line' }] })).restored();
    assert.deepEqual(host.log, ['Ada joined', 'Ada joined']);
    host.frames(8);
    const [first, second] = [headOf(host, 0), headOf(host, 1)];
    host.state.roster.reverse();
    host.press(0, 'up');
    host.frames(8);
    assert.deepEqual([headOf(host, 0), headOf(host, 1)], [first + 2, second - COLUMNS]);
    host.leave(1);
    host.join(bo);
    assert.deepEqual(host.log.slice(2), ['Ada left', 'Bo joined']);
    assert.match(host.rows()[0], /Bo .* Ada /);
});

test('a player who comes back to an empty room finds their game paused', () => {
    const host = begin(new Shellcade({ roster: [ada] }));
    eat(host, 10);
    const score = scoreOf(host, 0);
    host.leave(0);
    const woken = host.restored();
    woken.state.frames += 60 * 3600;
    woken.join({ ...ada, connection: 'another line' });
    assert.match(woken.text(), /PAUSED/);
    woken.press(0, 'a');
    eat(woken, score + 10);
});

test('the result ranks by score and names roster places, and each player has a best of their own', () => {
    const host = begin(new Shellcade({ roster: [ada, bo], save: { [`${ada.account}/best`]: 'not a number' } }));
    host.press(0, 'up');
    eat(host, 10, 1);
    host.state.roster.reverse();
    crash(host);
    const score = scoreOf(host, 1);
    waitForEnd(host);
    assert.deepEqual(host.state.result,
        [{ player: 1, metric: 0, rank: 2, status: 0 }, { player: 0, metric: score, rank: 1, status: 0 }]);
    assert.deepEqual(host.save(), { [`${ada.account}/best`]: 'not a number', [`${bo.account}/best`]: String(score) });
    assert.deepEqual(sendsDuring(host, () => host.press(0, 'a')), [], 'a settled room is silent');
    host.call('close');
});

test('the result leaves out a player who has gone', () => {
    const host = begin(new Shellcade({ roster: [ada, bo] }));
    host.leave(0);
    host.press(0, 'a');
    waitForEnd(host);
    assert.deepEqual(host.state.result.map(({ player, rank }) => [player, rank]), [[0, 1]]);
});

test('presses that waited for a long handler do not all run in one callback', () => {
    const host = trial(Shellcade, 1);
    const counts = [];
    for (let press = 0; press < 12; press++) {
        const earlier = host.log.length;
        host.call('input', encodeInput(0, 1, 0, 2));
        counts.push(host.log.length - earlier);
    }
    host.frames(3);
    assert.deepEqual([Math.max(...counts), host.log.length], [4, 12]);
});

test('a fault is logged as an error and does not end the room', () => {
    const { state } = trial(Shellcade, 10);
    assert.deepEqual([state.errors, state.result], [['Nothing handles Draw(x,y).'], null]);
});

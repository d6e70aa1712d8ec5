// Plays Glowworms as a person would: by looking at the screen and pressing buttons.
import assert from 'node:assert/strict';
import { COLUMNS } from './hosts/host.mjs';

const HEAD_COLORS = [0xb4f050, 0x64e6f0];
const GROUND = 0x101426;
// A square is known by the index of its left cell.
const STEPS = { up: -COLUMNS, down: COLUMNS, left: -2, right: 2 };

export function headOf(host, player) {
    return host.cells().findIndex(cell => cell.background === HEAD_COLORS[player]);
}

export function scoreOf(host, player) {
    return Number([...host.rows()[0].matchAll(/● .*? {2}(\d+)/g)][player][1]);
}

/** The first step on a shortest way over free ground to a square. */
function wayTo(cells, head, goal) {
    const firstSteps = new Map([[head, null]]);
    for (const [square, first] of firstSteps) {
        for (const [button, step] of Object.entries(STEPS)) {
            if (square + step === goal) {
                return first ?? button;
            }
            if (cells[square + step].background === GROUND && !firstSteps.has(square + step)) {
                firstSteps.set(square + step, first ?? button);
            }
        }
    }
    return null;
}

/** After each step, heads for `nextGoal`, until that gives null. Returns the moves: buttons, and null for a frame. */
function steer(host, player, nextGoal) {
    const moves = [];
    for (let lastHead = -1; ;) {
        const head = headOf(host, player);
        if (head < 0 || moves.length > 10000) {
            assert.fail(`The worm is dead or stuck:\n${host.text()}`);
        }
        const goal = head === lastHead ? undefined : nextGoal(head);
        if (goal === null) {
            return moves;
        }
        moves.push(goal === undefined ? null : wayTo(host.cells(), head, goal));
        replay(host, moves.slice(-1), player);
        lastHead = head;
    }
}

/** Eats berries until the score is at least `score`. */
export function eat(host, score, player = 0) {
    const berry = () => host.cells().findIndex(cell => cell.char === '(');
    return steer(host, player, () => (scoreOf(host, player) >= score ? null : berry()));
}

/** Goes from corner to corner without eating. */
export function roam(host, trips) {
    const corners = [4 * COLUMNS + 6, 20 * COLUMNS + 72];
    steer(host, 0, head => {
        trips -= head === corners[trips % 2];
        return trips === 0 ? null : corners[trips % 2];
    });
}

export function replay(host, moves, player = 0) {
    moves.forEach(move => (move === null ? host.frame() : host.press(player, move)));
}

export function waitUntil(host, hasHappened) {
    for (let frames = 0; !hasHappened(); frames += 10) {
        assert.ok(frames < 2000, `it happens in time: ${hasHappened}`);
        host.frames(10);
    }
}

export const crash = host => waitUntil(host, () => host.rows()[10].includes('GAME OVER'));

export function waitForEnd(host) {
    const earlier = host.log.length;
    waitUntil(host, () => host.log.includes('Game over', earlier));
}

export function begin(host) {
    host.frames(2);
    host.press(0, 'a');
    return host;
}

/** Runs a numbered trial of probe.ges. */
export function trial(Host, number, options) {
    const host = new Host({ script: 'probe', ...options });
    host.frame();
    replay(host, [...Array(number).fill('up'), 'a']);
    return host;
}

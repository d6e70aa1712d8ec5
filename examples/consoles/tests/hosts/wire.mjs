// shellcade's encodings, from the host's side.
import assert from 'node:assert/strict';
import { COLUMNS, ROWS } from './host.mjs';

export const CELLS = COLUMNS * ROWS;
export const CELL_BYTES = 24;
export const KEYFRAME_BYTES = 46093;

export function integer(value, size) {
    const bytes = Buffer.alloc(8);
    bytes.writeBigInt64LE(BigInt(value));
    return bytes.subarray(0, size);
}

function string(text) {
    return Buffer.concat([integer(Buffer.byteLength(text), 2), Buffer.from(text)]);
}

export function encodeContext(nanoseconds, seed, roster) {
    const members = roster.flatMap(({ handle, account, connection }) =>
        [string(handle), string(account), string(connection), integer(account !== '', 1)]);
    const room = [integer(1, 1), integer(1, 1), integer(2, 2), integer(1, 2)];
    return Buffer.concat([integer(nanoseconds, 8), integer(seed, 8), ...room, integer(roster.length, 2), ...members,
        integer(0, 1)]);
}

export function encodeInput(player, kind, rune, key) {
    return Buffer.concat([integer(player, 4), integer(kind, 1), integer(rune, 4), integer(key, 1)]);
}

/** Reads a payload, which must end where `read` does. */
function decode(bytes, read) {
    let offset = 0;
    const take = size => {
        assert.ok(offset + size <= bytes.length, 'the payload is long enough');
        return bytes.subarray(offset, offset += size);
    };
    const int = size => (size === 8 ? Number(take(8).readBigInt64LE()) : take(size).readUIntLE(0, size));
    const result = read({
        take,
        int,
        string: () => take(int(2)).toString(),
        list: item => Array.from({ length: int(2) }, item),
    });
    assert.equal(offset, bytes.length, 'the payload has no more');
    return result;
}

export function decodeMeta(bytes) {
    return decode(bytes, ({ int, string, list }) => ({
        slug: string(),
        name: string(),
        description: string(),
        players: [int(2), int(2)],
        tags: list(string),
        labels: [string(), string(), string()],
        leaderboard: int(1) ? { label: string(), direction: int(1), aggregation: int(1), format: int(1) } : null,
        configSpecs: int(2),
        features: int(4),
        heartbeat: int(2),
        lifecycle: int(1),
        revision: int(2),
    }));
}

export function decodeResult(bytes) {
    return decode(bytes, ({ int, list }) =>
        list(() => ({ player: int(4), metric: int(8), rank: int(2), status: int(1) })));
}

/** Stricter than a real host, which would drop a malformed container and would not look inside the cells. */
export function decodeDelta(bytes) {
    return decode(bytes, ({ int, take }) => {
        const [flags, epoch, runCount] = [int(1), int(4), int(2)];
        assert.deepEqual([flags & ~1, int(1), int(1)], [0, ROWS, COLUMNS]);
        let end = 0;
        const runs = Array.from({ length: runCount }, () => {
            const [start, count] = [int(2), int(2)];
            assert.ok(start >= end && count > 0 && start + count <= CELLS, 'runs ascend within the grid');
            end = start + count;
            const cells = take(count * CELL_BYTES);
            for (let cell = 0; cell < cells.length; cell += CELL_BYTES) {
                assert.ok([4, 8, 20].every(field => cells.readUInt32LE(cell + field) === 0), 'the cell is canonical');
            }
            return { start, count, cells };
        });
        assert.ok(flags === 1 ? bytes.length === KEYFRAME_BYTES && runCount === 1 : bytes.length < KEYFRAME_BYTES);
        return { isKeyframe: flags === 1, epoch, runs };
    });
}

export function decodeCells(grid) {
    const color = at => (grid[at] === 1 ? grid.readUIntBE(at + 1, 3) : null);
    return Array.from({ length: CELLS }, (_, index) => ({
        char: String.fromCodePoint(grid.readUInt32LE(index * CELL_BYTES)),
        color: color(index * CELL_BYTES + 12),
        background: color(index * CELL_BYTES + 16),
    }));
}

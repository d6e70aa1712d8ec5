// What the three test hosts share. Each also has frame(), press(), seatSecond(), unseatSecond(), cells(), pixels() and
// savedBest(), so that one test can play on all of them.
import { readFileSync } from 'node:fs';

export const COLUMNS = 80;
export const ROWS = 24;
export const FRAME_MS = 1000 / 60;

export function built(name) {
    return readFileSync(new URL(`../../../../build/consoles/${name}`, import.meta.url));
}

const modules = new Map();

export function compiled(name) {
    if (!modules.has(name)) {
        modules.set(name, new WebAssembly.Module(built(name)));
    }
    return modules.get(name);
}

const FNV_OFFSET = 0x811c9dc5;

export function fnv1a(bytes, start = FNV_OFFSET) {
    let hash = start | 0;
    for (let index = 0; index < bytes.length; index++) {
        hash = Math.imul(hash ^ bytes[index], 0x01000193);
    }
    return hash >>> 0;
}

export class Host {
    /** All that outlives a snapshot on the host's side. */
    state = { frames: 0, log: [], videoHash: FNV_OFFSET, audioHash: FNV_OFFSET };

    constructor(options) {
        this.options = { script: 'game', seed: 7, ...options };
    }

    instantiate(module, imports) {
        this.exports = new WebAssembly.Instance(module, imports).exports;
    }

    /** A view of guest memory, which throws if it is out of bounds. */
    bytes(pointer, length) {
        return Buffer.from(this.exports.memory.buffer, pointer, length);
    }

    string(pointer, length) {
        return new TextDecoder('utf-8', { fatal: true }).decode(this.bytes(pointer, length));
    }

    /** Copies as much as fits into guest memory, and returns how much that was. */
    copyIn(data, pointer, capacity) {
        return data.copy(this.bytes(pointer, capacity));
    }

    /** Hashing is the slowest part of a frame, so only the tests that compare runs ask for it. */
    record(stream, bytes) {
        if (this.options.hashed) {
            this.state[stream] = fnv1a(bytes, this.state[stream]);
        }
    }

    get log() {
        return this.state.log;
    }

    get memorySize() {
        return this.exports.memory.buffer.byteLength;
    }

    frames(count) {
        for (let frame = 0; frame < count; frame++) {
            this.frame();
        }
    }

    rows() {
        const cells = this.cells();
        return Array.from({ length: ROWS }, (_, row) =>
            cells.slice(row * COLUMNS, (row + 1) * COLUMNS).map(cell => cell.char).join(''));
    }

    text() {
        return this.rows().join('\n');
    }

    /** A fresh instance that has run no game, with a copy of this one's linear memory. */
    restored() {
        const copy = new this.constructor({ ...this.options, boot: false });
        copy.exports.memory.grow((this.memorySize - copy.memorySize) / 65536);
        this.bytes(0, this.memorySize).copy(copy.bytes(0, copy.memorySize));
        copy.state = structuredClone(this.state);
        return copy;
    }
}

// One room of shellcade, ABI v2.
import assert from 'node:assert/strict';
import { Kernel } from './extism.mjs';
import { compiled, FRAME_MS, Host } from './host.mjs';
import { render } from './pixels.mjs';
import {
    CELL_BYTES, CELLS, decodeCells, decodeDelta, decodeResult, encodeContext, encodeInput, integer,
} from './wire.mjs';

const KEYS = { a: 1, b: 2, up: 5, down: 6, left: 7, right: 8 };
const OPENING_TIME = 1_700_000_000_000_000_000n;

const cellAt = (cells, index) => cells.subarray(index * CELL_BYTES, (index + 1) * CELL_BYTES);

export const member = (handle, account = `id of ${handle}`) => ({ handle, account, connection: `line of ${handle}` });

export class Shellcade extends Host {
    kernel = new Kernel();
    // The baseline is not part of a snapshot.
    grid = Buffer.alloc(CELLS * CELL_BYTES);
    hasBaseline = false;
    /** Every container that the guest has sent, and what became of it. */
    sends = [];
    #cells = null;

    constructor(options) {
        super(options);
        const { script, save, boot = true, roster = [member('Player 1')] } = this.options;
        Object.assign(this.state, { roster: [], epoch: 0, store: { ...save }, errors: [], result: null });
        this.instantiate(compiled(script === 'game' ? 'shellcade.wasm' : `${script}-shellcade.wasm`), {
            'extism:host/env': this.kernel.imports(),
            'extism:host/user': this.imports(),
        });
        this.exports._initialize?.();
        if (boot) {
            this.call('start');
            roster.forEach(player => this.join(player));
        }
    }

    imports() {
        const text = offset => new TextDecoder('utf-8', { fatal: true }).decode(this.kernel.block(offset));
        const slot = (player, key) => `${this.state.roster[player].account}/${text(key)}`;
        return {
            identical: payload => this.receive(this.kernel.block(payload)),
            end: result => {
                assert.equal(this.state.result, null, 'a room ends once');
                this.state.result = decodeResult(this.kernel.block(result));
            },
            log: (level, line) => {
                this.log.push(text(line));
                if (level === 3n) {
                    this.state.errors.push(text(line));
                }
            },
            kv_get: (player, key) => {
                const value = this.state.store[slot(player, key)];
                return value === undefined ? 0n : this.kernel.allocate(Buffer.from(value));
            },
            kv_set: (player, key, value, rule) => {
                assert.equal(text(rule), 'max');
                assert.match(text(value), /^\d+$/);
                this.state.store[slot(player, key)] = text(value);
            },
        };
    }

    receive(payload) {
        const { isKeyframe, epoch, runs } = decodeDelta(payload);
        const isAccepted = isKeyframe || (this.hasBaseline && epoch === this.state.epoch);
        this.sends.push({ isKeyframe, isAccepted, epoch, size: payload.length });
        if (isAccepted) {
            if (!isKeyframe) {
                this.checkGreedy(runs);
            }
            runs.forEach(run => run.cells.copy(this.grid, run.start * CELL_BYTES));
            this.hasBaseline = true;
            this.#cells = null;
            this.record('videoHash', this.grid);
        }
        this.state.epoch = isAccepted ? epoch : this.state.epoch + 1;
        // The high bits are reserved, and the guest must not read them.
        return BigInt(this.state.epoch) | 0x5an << 32n;
    }

    checkGreedy(runs) {
        let end = -1;
        for (const { start, count, cells } of runs) {
            assert.ok(start > end, 'runs do not touch');
            end = start + count;
            for (let index = 0; index < count; index++) {
                assert.ok(!cellAt(this.grid, start + index).equals(cellAt(cells, index)), 'the cell changed');
            }
        }
    }

    dropBaseline() {
        this.state.epoch++;
        this.hasBaseline = false;
    }

    context() {
        const now = OPENING_TIME + BigInt(Math.round(this.state.frames * FRAME_MS * 1000)) * 1000n;
        return encodeContext(now, this.options.seed, this.state.roster);
    }

    callWith(name, input) {
        return this.kernel.call(this.exports[name], input);
    }

    call(name, ...extra) {
        return this.callWith(name, Buffer.concat([this.context(), ...extra]));
    }

    join(player) {
        this.dropBaseline();
        this.call('join', integer(this.state.roster.push(player) - 1, 4));
    }

    leave(index) {
        const { roster } = this.state;
        roster.push(...roster.splice(index, 1));
        this.dropBaseline();
        this.call('leave', integer(roster.length - 1, 4));
        roster.pop();
    }

    frame() {
        this.call('wake');
        this.state.frames++;
    }

    /** Takes two frames, as on a pad. */
    press(player, button) {
        this.call('input', encodeInput(player, 1, 0, KEYS[button]));
        this.frames(2);
    }

    seatSecond() {
        this.join(member('Player 2'));
        this.frames(2);
    }

    unseatSecond() {
        this.leave(1);
        this.frames(2);
    }

    cells() {
        return this.#cells ??= decodeCells(this.grid);
    }

    pixels() {
        return render(this.cells());
    }

    save() {
        return this.state.store;
    }

    savedBest() {
        return Math.max(0, ...Object.values(this.state.store).map(Number));
    }

    restored() {
        const copy = super.restored();
        copy.state.epoch += 1000;
        copy.state.roster.forEach(player => player.connection += ', again');
        return copy;
    }
}

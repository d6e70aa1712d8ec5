// A headless runner for gasm, ABI v0.
import assert from 'node:assert/strict';
import { built, compiled } from './host.mjs';
import { HEIGHT, PixelHost, WIDTH } from './pixels.mjs';

export class Gasm extends PixelHost {
    menuButtons = { select: 1 << 6, start: 1 << 7 };
    toRgb = word => (word & 0xff) << 16 | word & 0xff00 | word >> 16 & 0xff;
    storageIsFull = false;

    constructor(options) {
        super(options);
        const { script, seed, save, boot = true } = this.options;
        this.assets = this.options.assets ?? { rom: built(`${script}.gesb`) };
        this.params = seed === null ? {} : { seed: Buffer.from(String(seed)) };
        Object.assign(this.state, { frameRate: 60, audio: { rate: 44100, channels: 2 }, storage: { best: save } });
        this.instantiate(compiled('gasm.wasm'), this.imports());
        if (boot) {
            this.exports._initialize?.();
            assert.equal(this.exports.gasm_abi_version(), 0);
            assert.equal(this.exports.gasm_init(), 0);
        }
    }

    imports() {
        const lookUp = (table, name, length, destination, capacity) => {
            const value = table[this.string(name, length)];
            if (value !== undefined && value.length <= capacity) {
                this.copyIn(Buffer.from(value), destination, capacity);
            }
            return value?.length ?? -1;
        };
        return {
            gasm: {
                log: (text, length) => this.log.push(this.string(text, length)),
                time_ms: () => this.state.frames * (this.options.frameMs ?? 1000 / this.state.frameRate),
                set_frame_rate: hertz => this.state.frameRate = hertz,
                video_present: (pixels, width, height, stride) => {
                    assert.deepEqual([width, height, stride], [WIDTH, HEIGHT, WIDTH * 4]);
                    this.present(this.bytes(pixels, stride * height));
                },
                audio_config: (rate, channels) => this.state.audio = { rate, channels },
                audio_push: (samples, frames) => {
                    const count = frames * this.state.audio.channels;
                    this.record('audioHash', this.bytes(samples, count * 4));
                    this.samples = new Float32Array(this.exports.memory.buffer, samples, count).slice();
                },
                input_pad: player => this.pads[player],
                asset_size: (name, length) => this.assets[this.string(name, length)]?.length ?? -1,
                asset_read: (name, length, destination, capacity) => {
                    const asset = this.assets[this.string(name, length)];
                    return asset === undefined ? -1 : this.copyIn(asset, destination, capacity);
                },
                param: (...rest) => lookUp(this.params, ...rest),
            },
            'gasm:storage': {
                get: (...rest) => lookUp(this.state.storage, ...rest),
                set: (key, length, data, size) => {
                    if (this.storageIsFull) {
                        return -1;
                    }
                    this.state.storage[this.string(key, length)] = Uint8Array.from(this.bytes(data, size));
                    return 0;
                },
            },
        };
    }

    get sampleRate() {
        return this.state.audio.rate;
    }

    frame() {
        this.exports.gasm_frame();
        this.state.frames++;
    }

    save() {
        return this.state.storage.best;
    }

    savedBest() {
        return this.save() === undefined ? 0 : Number(Buffer.from(this.save()).readBigInt64LE());
    }
}

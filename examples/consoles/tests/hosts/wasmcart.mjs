// A headless host for wasmcart, ABI v3. It runs what is in the .wasc.
import assert from 'node:assert/strict';
import { inflateRawSync } from 'node:zlib';
import { built, FRAME_MS } from './host.mjs';
import { PixelHost } from './pixels.mjs';

function unzip(archive) {
    const end = archive.lastIndexOf('PK\x05\x06');
    const files = {};
    let entry = archive.readUInt32LE(end + 16);
    for (let left = archive.readUInt16LE(end + 10); left > 0; left--) {
        const [nameLength, extraLength, commentLength] = [28, 30, 32].map(field => archive.readUInt16LE(entry + field));
        const header = archive.readUInt32LE(entry + 42);
        const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
        const data = archive.subarray(start, start + archive.readUInt32LE(entry + 20));
        const name = archive.toString('utf8', entry + 46, entry + 46 + nameLength);
        files[name] = archive.readUInt16LE(entry + 10) === 0 ? data : inflateRawSync(data);
        entry += 46 + nameLength + extraLength + commentLength;
    }
    return files;
}

export const cart = unzip(built('wasmcart.wasc'));
export const manifest = JSON.parse(cart['manifest.json']);
const module = new WebAssembly.Module(cart[manifest.entry]);

const INFO_FIELDS = ['version', 'width', 'height', 'framebuffer', 'audio', 'audioCapacity', 'audioCursor', 'pads',
    'save', 'saveSize', 'time', 'hostInfo', 'flags', 'sampleRate', 'pointers', 'keys'];
const PAD_BYTES = 16;

export class Wasmcart extends PixelHost {
    menuButtons = { start: 1 << 6, select: 1 << 7 };
    toRgb = word => word & 0xffffff;
    connected = [true, true, false, false];
    keys = new Set();

    constructor(options) {
        super(options);
        const { script, seed, save, boot = true } = this.options;
        const files = this.options.files ??
            (script === 'game' ? cart : { 'assets/game.gesb': built(`${script}.gesb`) });
        const asset = (path, length) => files[`assets/${this.string(path, length)}`];
        this.instantiate(module, {
            env: {
                wc_log: (text, length) => this.log.push(this.string(text, length)),
                wc_asset_size: (path, length) => asset(path, length)?.length ?? -1,
                wc_load_asset: (path, length, destination, capacity) =>
                    asset(path, length) === undefined ? -1 : this.copyIn(asset(path, length), destination, capacity),
            },
        });
        const info = this.bytes(this.exports.wc_get_info(), INFO_FIELDS.length * 4);
        this.info = Object.fromEntries(INFO_FIELDS.map((name, index) => [name, info.readUInt32LE(index * 4)]));
        this.sampleRate = this.info.sampleRate;
        Object.assign(this.state, { time: 0, audioCursor: 0 });
        if (boot) {
            this.copyIn(Buffer.from(save ?? []), this.info.save, this.info.saveSize);
            if (seed !== null) {
                this.exports.wc_set_seed(seed);
            }
            this.exports._initialize?.();
            this.exports.wc_init();
        }
    }

    frame(delta = FRAME_MS) {
        const { info, state } = this;
        const time = this.bytes(info.time, 20);
        time.writeDoubleLE(state.time, 0);
        time.writeDoubleLE(delta, 8);
        time.writeUInt32LE(state.frames++, 16);
        state.time += delta;
        this.connected.forEach((connected, player) => {
            const pad = this.bytes(info.pads + player * PAD_BYTES, PAD_BYTES);
            pad.writeUInt16LE(connected ? this.pads[player] : 0);
            pad[12] = connected;
        });
        const keys = this.bytes(info.keys, 32).fill(0);
        this.keys.forEach(key => keys[key >> 3] |= 1 << (key & 7));

        this.exports.wc_render();
        this.present(this.bytes(info.framebuffer, info.width * info.height * 4));
        this.drainAudio();
    }

    drainAudio() {
        const { info, state } = this;
        const ring = new Float32Array(this.exports.memory.buffer, info.audio, info.audioCapacity * 2);
        const end = this.bytes(info.audioCursor, 4).readUInt32LE();
        assert.ok(end < info.audioCapacity);
        this.samples = new Float32Array((end - state.audioCursor + info.audioCapacity) % info.audioCapacity);
        for (let index = 0; index < this.samples.length; index++) {
            this.samples[index] = ring[(state.audioCursor + index) % info.audioCapacity * 2 + index % 2];
        }
        state.audioCursor = end;
        this.record('audioHash', Buffer.from(this.samples.buffer));
    }

    save() {
        return Buffer.from(this.bytes(this.info.save, this.info.saveSize));
    }

    savedBest() {
        return Number(this.save().readBigInt64LE());
    }
}

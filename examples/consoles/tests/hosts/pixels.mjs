// Turns pixels back into cells, and cells into pixels, by the sheet in core/font.c. A pixel is 0xRRGGBB.
import { readFileSync } from 'node:fs';
import { COLUMNS, Host, ROWS } from './host.mjs';

const CELL_WIDTH = 6;
const CELL_HEIGHT = 12;
export const WIDTH = COLUMNS * CELL_WIDTH;
export const HEIGHT = ROWS * CELL_HEIGHT;

function readFont() {
    const source = readFileSync(new URL('../../core/font.c', import.meta.url), 'utf8');
    const ascii = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
    const lines = [...source.matchAll(/^ {4}"([.# ]+)",$/gm)].map(match => match[1].split(' '));
    return new Map([...ascii, ...source.match(/u"(.*)"/)[1]].map((char, index) => {
        const top = (index >> 4) * CELL_HEIGHT;
        return [char, lines.slice(top, top + CELL_HEIGHT).map(line => line[index % 16]).join('')];
    }));
}

export const shapes = readFont();
const chars = new Map([...shapes].map(([char, shape]) => [shape, char]));

const OFFSETS = Array.from({ length: CELL_WIDTH * CELL_HEIGHT },
    (_, index) => Math.floor(index / CELL_WIDTH) * WIDTH + index % CELL_WIDTH);
const corner = cell => Math.floor(cell / COLUMNS) * CELL_HEIGHT * WIDTH + cell % COLUMNS * CELL_WIDTH;

export function render(cells) {
    const pixels = new Uint32Array(WIDTH * HEIGHT);
    cells.forEach(({ char, color, background }, cell) => OFFSETS.forEach((offset, index) => {
        pixels[corner(cell) + offset] = shapes.get(char)[index] === '#' ? color : background;
    }));
    return pixels;
}

/** The last pixel is taken for the background, so a block glyph may be read as its inverse. */
function recognise(words, start, toRgb) {
    const paper = words[start + OFFSETS.at(-1)];
    let ink = paper;
    for (let index = 0; index < OFFSETS.length && ink === paper; index++) {
        ink = words[start + OFFSETS[index]];
    }
    const shape = () => OFFSETS.map(offset => (words[start + offset] === paper ? '.' : '#')).join('');
    return { char: ink === paper ? ' ' : chars.get(shape()) ?? '\ufffd', color: toRgb(ink), background: toRgb(paper) };
}

const PAD = { a: 1 << 0, b: 1 << 1, up: 1 << 8, down: 1 << 9, left: 1 << 10, right: 1 << 11 };

/** A host with pads, a picture and sound. A subclass has `toRgb` and `menuButtons`. */
export class PixelHost extends Host {
    pads = [0, 0, 0, 0];
    picture = Buffer.alloc(WIDTH * HEIGHT * 4);
    /** The last frame's sound, in one channel. */
    samples = [];
    #cells = null;

    present(bytes) {
        this.record('videoHash', bytes);
        if (!this.picture.equals(bytes)) {
            bytes.copy(this.picture);
            this.#cells = null;
        }
    }

    pixels() {
        return new Uint32Array(this.picture.buffer).map(this.toRgb);
    }

    cells() {
        const words = new Uint32Array(this.picture.buffer);
        this.#cells ??= Array.from({ length: COLUMNS * ROWS }, (_, cell) => recognise(words, corner(cell), this.toRgb));
        return this.#cells;
    }

    press(player, button) {
        this.pads[player] = PAD[button] ?? this.menuButtons[button];
        this.frame();
        this.pads[player] = 0;
        this.frame();
    }

    seatSecond() {
        this.press(1, 'b');
    }

    unseatSecond() {
        this.press(1, 'select');
    }
}

// Plays for a while on the gasm guest and writes its frame, doubled: node screenshot.mjs FILE.png
import { writeFileSync } from 'node:fs';
import { deflateSync, gzipSync } from 'node:zlib';
import { Gasm } from './hosts/gasm.mjs';
import { HEIGHT, WIDTH } from './hosts/pixels.mjs';
import { begin, eat } from './player.mjs';

function chunk(type, data) {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    // Older versions of Node offer their CRC-32 only in gzip's trailer.
    gzipSync(bytes.subarray(4, -4)).subarray(-8, -4).reverse().copy(bytes, bytes.length - 4);
    return bytes;
}

function png(width, height, pixelAt) {
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
    header.writeUInt32BE(width, 0);
    header.writeUInt32BE(height, 4);
    const stride = 1 + width * 3;
    const rows = Buffer.alloc(stride * height);
    for (let y = 0; y < height; y++) {
        for (let x = 0; x < width; x++) {
            rows.writeUIntBE(pixelAt(x, y), y * stride + 1 + x * 3, 3);
        }
    }
    return Buffer.concat([Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'), chunk('IHDR', header),
        chunk('IDAT', deflateSync(rows, { level: 9 })), chunk('IEND', Buffer.alloc(0))]);
}

const host = begin(new Gasm());
eat(host, 330);
const pixels = host.pixels();
writeFileSync(process.argv[2], png(WIDTH * 2, HEIGHT * 2, (x, y) => pixels[(y >> 1) * WIDTH + (x >> 1)]));

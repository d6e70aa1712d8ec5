// The part of the Extism kernel that the guest imports. It throws on any use of memory outside a live block.
import assert from 'node:assert/strict';

const BLOCK_SPACING = 2 ** 20;

export class Kernel {
    blocks = new Map();
    #next = 1;
    #input;
    #output;

    allocate(bytes) {
        this.blocks.set(this.#next, bytes);
        return BigInt(this.#next++ * BLOCK_SPACING);
    }

    /** The block that an offset falls in. */
    block(offset) {
        const bytes = this.blocks.get(Math.floor(Number(offset) / BLOCK_SPACING));
        assert.ok(bytes !== undefined, 'the offset is in no block');
        return bytes;
    }

    #free(offset) {
        assert.ok(this.blocks.delete(Number(offset) / BLOCK_SPACING), 'the offset starts no block');
    }

    /** Runs an export, and returns its output. */
    call(run, input) {
        this.#input = input;
        this.#output = undefined;
        assert.equal(run(), 0, 'the exit status');
        assert.equal(this.blocks.size, 0, 'every block is freed');
        return this.#output;
    }

    imports() {
        const within = offset => Number(offset) % BLOCK_SPACING;
        return {
            input_length: () => BigInt(this.#input.length),
            input_load_u8: offset => this.#input.readUInt8(Number(offset)),
            output_set: (offset, length) => {
                this.#output = this.block(offset).subarray(0, Number(length));
                this.#free(offset);
            },
            alloc: size => (size === 0n ? 0n : this.allocate(Buffer.alloc(Number(size), 0xaa))),
            free: offset => this.#free(offset),
            length: offset => BigInt(this.block(offset).length),
            load_u8: offset => this.block(offset).readUInt8(within(offset)),
            store_u8: (offset, byte) => this.block(offset).writeUInt8(byte, within(offset)),
            store_u64: (offset, word) => this.block(offset).writeBigInt64LE(word, within(offset)),
        };
    }
}

// Three of the workloads as a C programmer would write them, which is the limit for native code.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static int64_t life(void) {
    enum {
        SIZE = 32
    };
    static int boards[2][SIZE][SIZE];
    for (int y = 1; y <= SIZE; y++) {
        for (int x = 1; x <= SIZE; x++) {
            boards[0][y - 1][x - 1] = (x * x * 31 + y * y * 17 + x * y * 7) % 101 < 35;
        }
    }
    int64_t total = 0;
    for (int generation = 0; generation < 3000; generation++) {
        for (int y = 0; y < SIZE; y++) {
            const int *up = boards[generation % 2][(y + SIZE - 1) % SIZE];
            const int *row = boards[generation % 2][y];
            const int *down = boards[generation % 2][(y + 1) % SIZE];
            for (int x = 0; x < SIZE; x++) {
                int left = (x + SIZE - 1) % SIZE;
                int right = (x + 1) % SIZE;
                int around = up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
                total += boards[1 - generation % 2][y][x] = around == 3 || (around == 2 && row[x] == 1);
            }
        }
    }
    return total;
}

static int64_t damage(void) {
    static const double RESISTS[4][4] = {{0.5, 0, 0, 0}, {0, 0.25, 0.1, 0}, {0}, {-0.2, 0.6, 0, 0.3}};
    struct unit {
        int strength, crit, armor, shield, low, high, element, buff_count, is_flat[3];
        double buffs[3];
        const double *resists;
    } units[50];
    for (int n = 1; n <= 50; n++) {
        struct unit *unit = &units[n - 1];
        *unit = (struct unit){n % 17 + 5, n % 30, n * 7 % 60, n % 4, n % 9 + 4,         n % 9 + 10 + n % 5,
                              n % 4,      n % 4,  {0},        {0},   RESISTS[n / 3 % 4]};
        for (int k = 1; k <= unit->buff_count; k++) {
            unit->is_flat[k - 1] = (n + k) % 2 == 0;
            unit->buffs[k - 1] = unit->is_flat[k - 1] ? k + 1 : 1 + k / 10.0;
        }
    }
    int64_t total = 0;
    for (int index = 1; index <= 15000; index++) {
        for (int n = 1; n <= 50; n++) {
            const struct unit *attacker = &units[n - 1];
            const struct unit *target = &units[(n + index) % 50];
            int luck = (int)((int64_t)(index * 50 + n) * 48271 % 65537);
            double amount = attacker->low + luck % (attacker->high - attacker->low + 1) + attacker->strength / 2.0;
            for (int k = 0; k < attacker->buff_count; k++) {
                amount = attacker->is_flat[k] ? amount + attacker->buffs[k] : amount * attacker->buffs[k];
            }
            amount = luck % 100 < attacker->crit ? amount * 1.75 : amount;
            amount = amount * (1 - target->resists[attacker->element]) * 100 / (100 + target->armor);
            int64_t dealt = (int64_t)floor(amount) - target->shield;
            total += dealt > 1 ? dealt : 1;
        }
    }
    return total;
}

static int64_t mandelbrot(void) {
    int64_t total = 0;
    for (int row = 0; row < 544; row++) {
        for (int column = 0; column < 544; column++) {
            double x = 0;
            double y = 0;
            for (int n = 0; n < 50 && x * x + y * y <= 4; n++, total++) {
                double next = x * x - y * y + (column * 2 / 544.0 - 1.5);
                y = 2 * x * y + (row * 2 / 544.0 - 1);
                x = next;
            }
        }
    }
    return total;
}

int main(int count, char **arguments) {
    const char *name = count == 2 ? arguments[1] : "";
    int64_t total = strcmp(name, "life") == 0 ? life() : strcmp(name, "damage") == 0 ? damage() : mandelbrot();
    return printf("%lld\n", (long long)total) < 0;
}

// The hard-wired program that `synthesize` is measured against.
//
// It finds a small circuit of two-input gates (inverters are free) for a truth table. `solve`
// finds some correct circuit by semantic mutation; `shrink` then anneals it, keeping it correct.
// If `solve` fails in a fifth of the time ("solved": false), `decompose` supplies the start instead.
//
//   cc -O3 -march=native -DWORDS=n circuits.c -o circuits -lm      n = max(1, 2^inputs / 64)
//   circuits FILE.truth SEED SECONDS [OUT.blif]
//
// FILE has one line of 0, 1 or - (don't care) per output, highest row first. SECONDS is CPU time.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_NODES = 1 << 15, MAX_OUTPUTS = 127, GENOME_GATES = 1000, SPARE_GATES = 20 };
enum { AND = 8, OR = 14, XOR = 6, WIRE = 10, INVERTER = 5 };  // Bit a + 2b is the gate's result.
static const int FUNCTIONS[10] = {8, 14, 7, 1, 6, 9, 2, 4, 11, 13};  // All that use both inputs.

typedef uint64_t Word;
typedef Word Rows[WORDS];  // One bit for each row of the truth table.
typedef struct { int a, b, function; } Gate;
// Node 0 is the constant 0, then come the inputs, then gates, each after the nodes it reads.
// An output is a literal: 2 * node, plus 1 if inverted.
typedef struct { int nodes, output[MAX_OUTPUTS]; Gate gate[MAX_NODES]; } Circuit;
#define EACH_WORD for (int w = 0; w < WORDS; w++)

static int inputs, outputs, first_gate, active_gate[MAX_NODES], active_gates;
static _Alignas(64) Rows value[MAX_NODES], flipped[MAX_NODES];
static _Alignas(64) Rows wanted[MAX_OUTPUTS], specified[MAX_OUTPUTS];
static bool active[MAX_NODES], downstream[MAX_NODES];
static Circuit current, trimmed, best;
static Word random_state;
static long steps, moves;

static void fail(const char *message) { fprintf(stderr, "circuits: %s\n", message), exit(2); }
static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }
static Word all_if(bool condition) { return -(Word)condition; }
static int ones(Word word) { return __builtin_popcountll(word); }
static int invert_a(int function) { return (function & 5) << 1 | (function & 10) >> 1; }
static int invert_b(int function) { return (function & 3) << 2 | (function & 12) >> 2; }

static int random_below(int limit) {  // wyrand
    random_state += 0xa0761d6478bd642f;
    __uint128_t product = (__uint128_t)random_state * (random_state ^ 0xe7037ed1a0b428db);
    return ((Word)(product ^ product >> 64) >> 32) * limit >> 32;
}

// Every function is an XOR of some of 1, a, b and ab, so no branch depends on the gate.
static inline void apply(Word *restrict result, int f, const Word *a, const Word *b) {
    Word one = all_if(f & 1), use_a = all_if((f ^ f >> 1) & 1), use_b = all_if((f ^ f >> 2) & 1);
    Word use_ab = all_if((f ^ f >> 1 ^ f >> 2 ^ f >> 3) & 1);
    EACH_WORD result[w] = one ^ (use_a & a[w]) ^ (use_b & b[w]) ^ (use_ab & a[w] & b[w]);
}

// The gate that applies f to two literals.
static Gate gate_of(int a, int b, int f) {
    if (a & 1) f = invert_a(f);
    return (Gate){a / 2, b / 2, b & 1 ? invert_b(f) : f};
}

static inline void simulate(int node) {
    Gate gate = current.gate[node];
    apply(value[node], gate.function, value[gate.a], value[gate.b]);
}

// Whether a equals b (or its inverse) on the given rows. Most pairs differ in the first block.
static inline bool agree(const Word *a, const Word *b, bool inverse, const Word *rows) {
    enum { BLOCK = WORDS < 16 ? WORDS : 16 };
    for (int start = 0; start < WORDS; start += BLOCK) {
        Word differ = 0;
        for (int w = start; w < start + BLOCK; w++)
            differ |= (a[w] ^ b[w] ^ all_if(inverse)) & rows[w];
        if (differ) return false;
    }
    return true;
}

// Given flipped[node], fills in `flipped` and `downstream` for the active gates it reaches.
static void propagate_flip(int node) {
    memset(downstream, 0, current.nodes);
    downstream[node] = true;
    for (int k = 0; k < active_gates; k++) {
        int i = active_gate[k], a = current.gate[i].a, b = current.gate[i].b;
        if (i <= node || !(downstream[a] | downstream[b])) continue;
        downstream[i] = true;
        apply(flipped[i], current.gate[i].function, downstream[a] ? flipped[a] : value[a],
              downstream[b] ? flipped[b] : value[b]);
    }
}

// ---- Solve: rewire one connection to the node that best supplies what the outputs need. ----

static _Alignas(64) Rows reached[MAX_OUTPUTS], wrong[MAX_OUTPUTS];
static int reached_outputs;

static void activate(int simulate_from) {
    memset(active, 0, current.nodes);
    for (int o = 0; o < outputs; o++) active[current.output[o] / 2] = true;
    for (int i = current.nodes - 1; i >= first_gate; i--)
        if (active[i]) active[current.gate[i].a] = active[current.gate[i].b] = true;
    active_gates = 0;
    for (int i = first_gate; i < current.nodes; i++)
        if (active[i]) active_gate[active_gates++] = i;
    for (int k = 0; k < active_gates; k++)
        if (active_gate[k] >= simulate_from) simulate(active_gate[k]);
}

// Notes the rows where flipping the connection changes output o, and those where o is wrong now.
static void note_output(int o, const Word *after_flip) {
    const Word *now = value[current.output[o] / 2];
    EACH_WORD reached[reached_outputs][w] = (after_flip[w] ^ now[w]) & specified[o][w];
    EACH_WORD wrong[reached_outputs][w] = now[w] ^ wanted[o][w];
    reached_outputs++;
}

// Outputs can disagree about a row, so they vote in a signed counter, one bit plane per word.
static void vote(const Word *now, Word *restrict ideal, Word *restrict care) {
    Rows plane[8] = {0};
    for (int o = 0; o < reached_outputs; o++)
        EACH_WORD {
            Word carry = reached[o][w];
            for (int bit = 0; bit < 8; bit++) {
                plane[bit][w] ^= carry;
                carry &= ~(plane[bit][w] ^ wrong[o][w]);
            }
        }
    EACH_WORD ideal[w] = now[w] ^ plane[7][w], care[w] = 0;
    for (int bit = 0; bit < 8; bit++) EACH_WORD care[w] |= plane[bit][w];
}

// Inactive gates are drawn afresh, as they are the only source of new logic. Ties go to a random
// node, which lets the search drift when nothing improves.
static int closest_node(int limit, const Word *ideal, const Word *care) {
    int closest = 0, least = INT32_MAX, ties = 0;
    for (int i = 1; i < limit; i++) {
        if (i >= first_gate && !active[i]) {
            int a = 1 + random_below(i - 1), b = 1 + random_below(i - 1);
            current.gate[i] = (Gate){a, b, FUNCTIONS[random_below(10)]};
            simulate(i);
        }
        int distance = 0;
        EACH_WORD distance += ones((value[i][w] ^ ideal[w]) & care[w]);
        if (distance < least) least = distance, closest = i, ties = 1;
        else if (distance == least && !random_below(++ties)) closest = i;
    }
    return closest;
}

// Returns the node to connect in place of `source`, and adds the change in wrong bits to `errors`.
static int better_source(int source, int limit, int *errors) {
    Rows ideal, care;
    vote(value[source], ideal, care);
    int node = closest_node(limit, ideal, care);
    for (int o = 0; o < reached_outputs; o++)
        EACH_WORD {
            Word changed = (value[node][w] ^ value[source][w]) & reached[o][w];
            *errors += ones(changed & ~wrong[o][w]) - ones(changed & wrong[o][w]);
        }
    return node;
}

static void rewire_gate(int node, int *errors) {
    Gate *gate = &current.gate[node];
    int *source = random_below(2) ? &gate->a : &gate->b, old = *source, before = *errors;
    int function = source == &gate->a ? invert_a(gate->function) : invert_b(gate->function);
    apply(flipped[node], function, value[gate->a], value[gate->b]);
    propagate_flip(node);
    for (int o = 0; o < outputs; o++)
        if (downstream[current.output[o] / 2]) note_output(o, flipped[current.output[o] / 2]);
    *source = better_source(old, node, errors);
    if (*errors > before) *source = old, *errors = before;
    if (*source != old) activate(node);
}

static void rewire_output(int o, int *errors) {
    Rows opposite;
    EACH_WORD opposite[w] = ~value[current.output[o] / 2][w];
    note_output(o, opposite);
    current.output[o] = 2 * better_source(current.output[o] / 2, current.nodes, errors);
    activate(current.nodes);
}

// Starts with no active gate, so the circuit holds only logic that the search has asked for.
static bool solve(double deadline) {
    int errors = 0;
    current.nodes = first_gate + GENOME_GATES;
    for (int o = 0; o < outputs; o++) EACH_WORD errors += ones(wanted[o][w]);
    while (errors && (++steps % 64 || cpu_seconds() < deadline)) {
        int k = random_below(active_gates + outputs);
        reached_outputs = 0;
        if (k < active_gates) rewire_gate(active_gate[k], &errors);
        else rewire_output(k - active_gates, &errors);
    }
    return !errors;
}

// ---- Decompose: split on one input after another. It needs no luck, only room. ----

typedef struct { int order[32]; bool davio; } Plan;

static int add_gate(int a, int b, int function) {
    if (current.nodes >= MAX_NODES / 2) fail("the table needs too many gates");
    current.gate[current.nodes] = gate_of(a, b, function);
    simulate(current.nodes);
    return 2 * current.nodes++;
}

// Returns a literal that equals `target` on the `care` rows, reusing a node if any fits.
static int build(const Word *target, const Word *care, const int *order, bool davio) {
    for (int literal = 0; literal < 2 * current.nodes; literal++)
        if (agree(value[literal / 2], target, literal & 1, care)) return literal;
    int x = *order;
    Rows half, fix;
    EACH_WORD half[w] = care[w] & ~value[x][w];
    int low = build(target, half, order + 1, davio);
    EACH_WORD half[w] ^= care[w], fix[w] = target[w] ^ value[low / 2][w] ^ all_if(low & 1);
    if (agree(fix, value[0], false, half)) return low;
    int high = add_gate(2 * x, build(davio ? fix : target, half, order + 1, davio), AND);
    return davio ? add_gate(low, high, XOR) : add_gate(add_gate(2 * x + 1, low, AND), high, OR);
}

static int build_outputs(Plan plan) {
    current.nodes = first_gate;
    for (int o = 0; o < outputs; o++)
        current.output[o] = build(wanted[o], specified[o], plan.order, plan.davio);
    return current.nodes;
}

// The size depends much on the order of inputs and on Davio or Shannon, so climb over both.
static void decompose(double deadline) {
    Plan plan = {.davio = true};
    for (int i = 0; i < inputs; i++) plan.order[i] = 1 + i;
    for (int least = build_outputs(plan); cpu_seconds() < deadline;) {
        Plan trial = plan;
        int i = random_below(inputs), j = random_below(inputs);
        trial.order[i] = plan.order[j], trial.order[j] = plan.order[i];
        trial.davio ^= !random_below(4);
        if (build_outputs(trial) <= least) least = current.nodes, plan = trial;
    }
    build_outputs(plan);
}

// ---- Shrink: rebuild one gate from other nodes, free to differ on rows no output can see. ----

static int divisor[MAX_NODES], divisors, literal_of[MAX_NODES], offers;
static Gate replacement;

static int copy_cone(int node) {
    if (node < first_gate) return 2 * node;
    if (literal_of[node] >= 0) return literal_of[node];
    int f = current.gate[node].function, a = copy_cone(current.gate[node].a);
    if (f == WIRE || f == INVERTER) return literal_of[node] = a ^ (f == INVERTER);
    int b = copy_cone(current.gate[node].b);
    trimmed.gate[trimmed.nodes] = gate_of(a, b, f);
    return literal_of[node] = 2 * trimmed.nodes++;
}

// Copies the gates that outputs use into `trimmed`, in an order that can be simulated.
static void trim(void) {
    memset(literal_of, -1, current.nodes * sizeof(int));
    trimmed.nodes = first_gate;
    for (int o = 0; o < outputs; o++)
        trimmed.output[o] = copy_cone(current.output[o] / 2) ^ (current.output[o] & 1);
}

static void copy_circuit(Circuit *to, const Circuit *from) {
    memcpy(to, from, (const char *)&from->gate[from->nodes] - (const char *)from);
}

static void adopt_trimmed(void) {
    copy_circuit(&current, &trimmed);
    if (!best.nodes || current.nodes < best.nodes) copy_circuit(&best, &current);
    active_gates = 0;
    for (int i = first_gate; i < current.nodes; i++) simulate(active_gate[active_gates++] = i);
}

// Keeps one of the offered gates, each with equal chance.
static void offer(int node, int a, int b, int function) {
    Gate old = current.gate[node];
    if ((a == old.a && b == old.b) || (a == old.b && b == old.a)) return;
    if (!random_below(++offers)) replacement = (Gate){a, b, function};
}

static void offer_wires(int node, const Word *care) {
    for (int k = 0; k < divisors; k++) {
        int a = divisor[k];
        if (agree(value[a], value[node], false, care)) offer(node, a, -1, WIRE);
        if (agree(value[a], value[node], true, care)) offer(node, a, -1, INVERTER);
    }
}

// Both inputs of an AND must be 1 wherever it is, which leaves few literals to pair up.
static void offer_ands(int node, const Word *care, bool inverted) {
    static int literal[MAX_NODES];
    Rows on, off, leak;
    EACH_WORD on[w] = (value[node][w] ^ all_if(inverted)) & care[w], off[w] = care[w] ^ on[w];
    for (int k = 0, literals = 0; k < divisors; k++) {
        int a = divisor[k];
        bool not_a = agree(value[a], value[0], false, on);
        if (!not_a && !agree(value[a], value[0], true, on)) continue;
        EACH_WORD leak[w] = (value[a][w] ^ all_if(not_a)) & off[w];
        for (int j = 0; j < literals; j++) {
            int b = literal[j] / 2, not_b = literal[j] & 1, f = AND >> (not_a + 2 * not_b);
            if (agree(value[b], value[0], not_b, leak)) offer(node, a, b, inverted ? f ^ 15 : f);
        }
        literal[literals++] = 2 * a + not_a;
    }
}

// Linear, so hash(a ^ b) = hash(a) ^ hash(b). Forcing one cared row to 0 finds XNORs as well.
static inline Word hash_rows(const Word *rows, const Word *care, int word, Word bit) {
    Word hash = 0, inverse = all_if(rows[word] & bit);
    EACH_WORD {
        Word x = (rows[w] ^ inverse) & care[w];
        hash ^= x << (w * 11 & 63) ^ x >> 1 >> (63 - (w * 11 & 63)) ^ x >> (w * 7 % 31 + 1);
    }
    return hash;
}

static void offer_xors(int node, const Word *care) {
    static int bucket[4096], next[MAX_NODES];
    static Word hash[MAX_NODES];
    const Word SPREAD = 0x9e3779b97f4a7c15;
    int bits = divisors < 100 ? 8 : 12, word = 0;
    while (!care[word]) word++;  // With no cared row, a wire would have been found.
    Word bit = care[word] & -care[word], goal = hash_rows(value[node], care, word, bit);
    memset(bucket, 0, sizeof(int) << bits);
    for (int k = 1; k < divisors; k++) {
        int a = divisor[k];
        hash[a] = hash_rows(value[a], care, word, bit);
        for (int b = bucket[(hash[a] ^ goal) * SPREAD >> (64 - bits)]; b; b = next[b]) {
            if (hash[b] != (hash[a] ^ goal)) continue;
            Rows sum;
            EACH_WORD sum[w] = value[a][w] ^ value[b][w];
            bool inverse = (sum[word] ^ value[node][word]) & bit;
            if (agree(sum, value[node], inverse, care)) offer(node, a, b, XOR ^ (15 * inverse));
        }
        int *head = &bucket[hash[a] * SPREAD >> (64 - bits)];
        next[a] = *head, *head = a;
    }
}

// Half the time an input of `node` or an input of that, since useful new gates are mostly local.
static int spare_input(int node, int old_divisors) {
    if (random_below(2)) return divisor[1 + random_below(old_divisors - 1)];
    int near = random_below(2) ? current.gate[node].a : current.gate[node].b;
    if (near < first_gate || !random_below(3)) return near;
    return random_below(2) ? current.gate[near].a : current.gate[near].b;
}

// Random extra gates let one gate become two, the uphill move that leads out of local minima.
static void add_spare_gates(int node) {
    for (int k = 0, old_divisors = divisors; k < SPARE_GATES; k++) {
        int a = spare_input(node, old_divisors), b = spare_input(node, old_divisors);
        if (a == b) b = divisor[1 + random_below(old_divisors - 1)];
        if (a == b) continue;
        current.gate[current.nodes] = (Gate){a, b, FUNCTIONS[random_below(10)]};
        simulate(divisor[divisors++] = current.nodes++);
    }
}

static bool find_replacement(int node) {
    Rows care = {0};
    EACH_WORD flipped[node][w] = ~value[node][w];
    propagate_flip(node);
    for (int o = 0; o < outputs; o++) {
        int i = current.output[o] / 2;
        if (downstream[i]) EACH_WORD care[w] |= (flipped[i][w] ^ value[i][w]) & specified[o][w];
    }
    divisors = offers = 0;
    for (int i = 0; i < current.nodes; i++)
        divisor[divisors] = i, divisors += !downstream[i];  // Any other node would close a loop.
    offer_wires(node, care);
    if (offers) return true;
    if (random_below(2)) add_spare_gates(node);
    offer_ands(node, care, false);
    offer_ands(node, care, true);
    offer_xors(node, care);
    return offers;
}

static void try_move(double temperature) {
    int nodes = current.nodes, node = first_gate + random_below(active_gates);
    Gate old = current.gate[node];
    if (find_replacement(node)) {
        current.gate[node] = replacement;
        trim();
        int growth = trimmed.nodes - nodes;
        if (growth <= 0 || random_below(1 << 30) < exp(-growth / temperature) * (1 << 30)) {
            adopt_trimmed();
            return;
        }
    }
    current.gate[node] = old;
    current.nodes = nodes;
}

// Small circuits need heat to leave local minima; at the same heat, large ones stay bloated.
static void shrink(double deadline) {
    trim();
    adopt_trimmed();
    while (active_gates && (++moves % 64 || cpu_seconds() < deadline))
        try_move(fmin(1.2, 0.2 + 30.0 / active_gates));
}

// ---- Files ----

static void read_truth(const char *path) {
    static char line[64 * WORDS + 3];
    FILE *file = fopen(path, "r");
    if (!file) fail("cannot read the truth table");
    while (fgets(line, sizeof line, file)) {
        int rows = strcspn(line, "\r\n");
        if (!rows) continue;
        if (!outputs) inputs = __builtin_ctz(rows);
        if ((rows + 63) / 64 != WORDS) fail("compile with -DWORDS=max(1, 2^inputs / 64)");
        if (rows < 2 || rows != 1 << inputs || (int)strspn(line, "01-") != rows)
            fail("each line must hold 2^inputs of 0, 1 or -");
        if (outputs == MAX_OUTPUTS) fail("too many outputs");
        for (int row = 0; row < rows; row++) {
            wanted[outputs][row / 64] |= (Word)(line[rows - 1 - row] == '1') << row % 64;
            specified[outputs][row / 64] |= (Word)(line[rows - 1 - row] != '-') << row % 64;
        }
        outputs++;
    }
    fclose(file);
    if (!outputs) fail("the truth table is empty");
    first_gate = 1 + inputs;
    for (int row = 0; row < 64 * WORDS; row++)
        for (int i = 0; i < inputs; i++)
            value[1 + i][row / 64] |= (Word)(row >> i & 1) << row % 64;
}

static void write_blif(const char *path) {
    FILE *file = fopen(path, "w");
    if (!file) fail("cannot write the circuit");
    fprintf(file, ".model circuit\n.inputs");
    for (int i = 1; i < first_gate; i++) fprintf(file, " n%d", i);
    fprintf(file, "\n.outputs");
    for (int o = 0; o < outputs; o++) fprintf(file, " y%d", o);
    fprintf(file, "\n.names n0\n");
    for (int i = first_gate; i < best.nodes; i++) {
        fprintf(file, ".names n%d n%d n%d\n", best.gate[i].a, best.gate[i].b, i);
        int listed = ones(best.gate[i].function) < 3;  // Tools read three rows as several gates.
        for (int row = 0; row < 4; row++)
            if ((best.gate[i].function >> row & 1) == listed)
                fprintf(file, "%d%d %d\n", row & 1, row >> 1, listed);
    }
    for (int o = 0; o < outputs; o++)
        fprintf(file, ".names n%d y%d\n%d 1\n", best.output[o] / 2, o, !(best.output[o] & 1));
    fprintf(file, ".end\n");
    if (fclose(file)) fail("cannot write the circuit");
}

int main(int argc, char **argv) {
    if (argc < 4 || argc > 5) fail("usage: circuits FILE.truth SEED SECONDS [OUT.blif]");
    double deadline = atof(argv[3]);
    if (!(deadline > 0)) fail("SECONDS must be positive");
    read_truth(argv[1]);
    random_state = strtoull(argv[2], NULL, 10) * 0x9e3779b97f4a7c15 + 1;
    bool solved = solve(0.2 * deadline);
    double solve_seconds = cpu_seconds();
    if (!solved) decompose(0.3 * deadline);
    double shrink_start = cpu_seconds();
    shrink(deadline);
    if (argc == 5) write_blif(argv[4]);
    printf("{\"solved\": %s, \"solve_seconds\": %.3f, \"solve_steps\": %ld, \"gates\": %d, "
           "\"moves_per_second\": %.0f}\n", solved ? "true" : "false", solve_seconds, steps,
           best.nodes - first_gate, moves / (cpu_seconds() - shrink_start + 1e-9));
}

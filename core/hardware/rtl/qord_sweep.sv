// The addresses of one side of qord_corner_turn: a pointer into each of its banks.
//
// The cells' indices count up from FIRST, along LINES of LENGTH cells that start PITCH apart. A beat
// takes LANES cells, or the rest of a PART of a line. A cell's slot is its index times the matrix's
// stride, modulo SLOTS. Every stride is 1 modulo BANKS, so the banks take turns, and a slot's upper
// bits are its address. Each matrix's stride is FACTOR times that of the one before.
module qord_sweep #(
    parameter int BANKS        = 4,    // a power of two
    parameter int SLOTS        = 224,  // a multiple of it
    parameter int LANES        = 3,
    parameter int PART         = 8,
    parameter int LENGTH       = 24,
    parameter int LINES        = 8,
    parameter int PITCH        = 25,
    parameter int FIRST        = 1,
    parameter int FACTOR       = 25,
    parameter int FIRST_STRIDE = 1,
    parameter int A            = $clog2(SLOTS / BANKS),
    parameter int S            = $clog2(SLOTS),
    parameter int B            = BANKS > 1 ? $clog2(BANKS) : 1
) (
    input  logic               clk,
    input  logic               rst_n,
    input  logic               step,
    output logic [        S:0] advance,     // of the index, from this beat to the next
    output logic [      B-1:0] first_bank,  // of this beat, counted from that of FIRST
    output logic [  BANKS-1:0] is_used,
    output logic [BANKS*A-1:0] addresses
);
  localparam int BEATS = (PART + LANES - 1) / LANES;
  localparam int REST = PART - (BEATS - 1) * LANES;
  localparam int SKIP = REST + PITCH - LENGTH;  // from a line's last beat to the next line
  // A matrix's seeds are slots: each bank's first, and then three distances. A pointer moves by a
  // round of the banks within a line, and at its end by the whole rounds of SKIP, or one more.
  localparam int SEEDS = BANKS + 3;
  localparam int FACTOR_BITS = $clog2(FACTOR + 1);
  localparam int PHASE_BITS = $clog2(2 * FACTOR_BITS + 1);

  function automatic logic [S-1:0] seed_of(input int number, input int times);
    int index;
    index = number < BANKS ? FIRST + number
        : number == BANKS ? BANKS : (SKIP / BANKS + number - BANKS - 1) * BANKS;
    seed_of = S'(64'(index) * 64'(FIRST_STRIDE) % 64'(SLOTS) * 64'(times) % 64'(SLOTS));
  endfunction

  logic ends_part, last_part, last_line;
  wire last_beat = ends_part && last_part;
  wire [B:0] lanes = ends_part ? (B + 1)'(REST) : (B + 1)'(LANES);
  wire line_ends = step && last_beat;
  wire ends = line_ends && last_line;
  assign advance = !last_beat ? (S + 1)'(lanes)
      : last_line ? (S + 1)'(SKIP + SLOTS + 1 - LINES * PITCH) : (S + 1)'(SKIP);
  qord_every #(.COUNT(BEATS)) beats (.clk, .rst_n, .step, .last(ends_part));
  qord_every #(.COUNT(LENGTH / PART)) parts (.clk, .rst_n, .step(step && ends_part), .last(last_part));
  qord_every #(.COUNT(LINES)) lines (.clk, .rst_n, .step(line_ends), .last(last_line));
  always_ff @(posedge clk)
    if (!rst_n || ends || BANKS == 1) first_bank <= '0;
    else if (step) first_bank <= first_bank + (last_beat ? B'(SKIP) : B'(lanes));

  // The next matrix's seeds are worked out during this one, which must last long enough. They go
  // round a shift register. For each bit of FACTOR, the product doubles and may then gain the seed.
  logic [SEEDS*S+S-1:0] seeds;
  logic [S-1:0] product, next_product;
  logic [PHASE_BITS-1:0] phase;
  logic [2**(PHASE_BITS-1)-1:0] gains;
  logic is_busy, shifts, last_seed;
  for (genvar i = 0; i < 2 ** (PHASE_BITS - 1); i++) begin : g_bit
    assign gains[i] = 1'(i < FACTOR_BITS ? FACTOR >> (FACTOR_BITS - 1 - i) : 0);
  end
  assign seeds[SEEDS*S+:S] = product;
  qord_counter #(.COUNT(2 * FACTOR_BITS + 1)) phases (
      .clk, .rst_n, .step(is_busy), .value(phase), .last(shifts));
  qord_every #(.COUNT(SEEDS)) turns (.clk, .rst_n, .step(shifts), .last(last_seed));
  qord_add_modulo #(.MODULUS(SLOTS)) multiply (
      .a(product), .b(phase[0] ? seeds[S-1:0] : product), .sum(next_product));
  always_ff @(posedge clk) begin
    is_busy <= rst_n && (ends || (is_busy && !(shifts && last_seed)));
    if (!is_busy || shifts) product <= '0;
    else if (!phase[0] || gains[phase[PHASE_BITS-1:1]]) product <= next_product;
  end

  logic [3*A-1:0] distances;
  wire [A-1:0] longer = last_beat ? distances[2*A+:A] : distances[0+:A];
  for (genvar i = 0; i < SEEDS; i++) begin : g_seed
    localparam logic [S-1:0] OF_FIRST = seed_of(i, 1), OF_SECOND = seed_of(i, FACTOR);
    logic [S-1:0] seed;
    logic [A-1:0] value, next;
    logic moves;
    assign seeds[i*S+:S] = seed;
    always_ff @(posedge clk) begin
      if (!rst_n) seed <= OF_SECOND;
      else if (shifts) seed <= seeds[(i+1)*S+:S];
      if (!rst_n) value <= OF_FIRST[S-1-:A];
      else if (ends || (step && moves)) value <= last_beat && last_line ? seed[S-1-:A] : next;
    end
    if (i < BANKS) begin : g_pointer
      wire [B:0] lane = {1'b0, B'(i) - first_bank};
      wire is_passed = SKIP % BANKS > 0 && lane <= (B + 1)'(SKIP % BANKS - 1);
      assign is_used[i] = lane < lanes;
      assign moves = last_beat || is_used[i];
      assign addresses[i*A+:A] = value;
      qord_add_modulo #(.MODULUS(SLOTS / BANKS)) add (
          .a(value), .b(last_beat && !is_passed ? distances[A+:A] : longer), .sum(next));
    end else begin : g_distance
      assign {moves, next} = {1'b0, seed[S-1-:A]};
      assign distances[(i-BANKS)*A+:A] = value;
    end
  end
endmodule

// A reorder buffer: a ring that holds the rows that are still needed, read in another order.
//
// Of a frame's words, KEPT_WORDS from FIRST_WORD on are written. A word is cells of READ_LANES
// elements, and a position is a word's number above WAY_BITS that choose its cell. A row that leaves
// is TAPS runs of INNER cells, and each of TAP_LANES reads its own copy of the ring. With WIRED, a
// word is a whole row and has all the taps, so one copy serves. With BANKS, the taps lie whole rows
// apart, and qord_banks serves them all from one copy.
//
// The loops of a nest, outermost first, give each row's position. Those in ACROSS move it by cells,
// and the others by words. Tables have 32 bits an entry, and qord_walk explains those of stretches.
//
// With SLOTS it works in place, on blocks of that many runs, and the loops only say when a row may
// leave. It transposes them as qord_stride explains, or without COLUMNS flips them. A flip's DEPTH may
// have one run to spare, into which the next block starts while this one's last run is read.
//
// With ROWS it transposes in place in BANKS, as qord_corner_turn explains.
//
// With PAGE, the ring has RING addresses, and qord_pages finds each a place among fewer words. A loop
// that repeats then has a bit in FINALS for each turn, which is set for an offset's last.
module qord_reorder #(
    parameter int                      BITS        = 8,
    parameter int                      LANES       = 4,
    parameter int                      READ_LANES  = 2,
    parameter int                      TAP_LANES   = 2,
    parameter bit                      WIRED       = 0,
    parameter int                      BANKS       = 0,
    parameter int                      DEPTH       = 6,
    parameter int                      STORAGE     = 1,
    parameter int                      FRAME_WORDS = 6,
    parameter int                      FIRST_WORD  = 1,
    parameter int                      KEPT_WORDS  = 4,
    parameter int                      SPAN_WORDS  = 3,                // that a row is read from
    parameter int                      SLOTS       = 0,
    parameter int                      COLUMNS     = 0,
    parameter int                      RUN_WORDS   = 1,
    parameter int                      ROWS        = 0,
    parameter int                      ROW_PART    = 0,
    parameter int                      PADDED_ROWS = 0,
    parameter int                      PADDED_COLUMNS = 0,
    parameter int                      PAGE        = 0,
    parameter int                      RING        = DEPTH,
    parameter int                      INNER       = 1,
    parameter int                      TAPS        = 3,
    parameter int                      TAP_STRIDE  = 2,
    parameter int                      TAP_ENTRIES = 1,                // TAPS, unless evenly spaced
    parameter logic [TAP_ENTRIES*32-1:0] TAP_OFFSETS = 0,
    parameter int                      LOOPS       = 1,
    parameter logic [       LOOPS-1:0] ACROSS      = 0,
    parameter logic [    LOOPS*32-1:0] LOOP_BITS   = 1,
    parameter logic [    LOOPS*32-1:0] TURN_BITS   = 1,
    parameter logic [    LOOPS*32-1:0] DWELL_BITS  = 0,
    parameter logic [ LOOPS*32+32-1:0] FIRSTS      = {32'd1, 32'd0},  // each loop's first stretch
    parameter int                      STRETCHES   = 1,
    parameter logic [STRETCHES*32-1:0] LAST_TURNS  = 1,
    parameter logic [STRETCHES*32-1:0] LAST_DWELLS = 0,
    parameter logic [STRETCHES*32-1:0] NEXT_STARTS = 0,
    parameter logic [STRETCHES*32-1:0] STRIDES     = 1,
    parameter logic [STRETCHES*32-1:0] KEEPS       = 0,
    parameter logic [   STRETCHES-1:0] FOLLOWS     = 1,
    parameter logic [   STRETCHES-1:0] HOLDS       = 1,
    parameter logic [ LOOPS*32+32-1:0] FIRST_TURNS = 0,                // each loop's first of FINALS
    parameter int                      TURNS       = 1,
    parameter logic [       TURNS-1:0] FINALS      = 0
) (
    input  logic                                 clk,
    input  logic                                 rst_n,
    input  logic                                 in_valid,
    output logic                                 in_ready,
    input  logic [               LANES*BITS-1:0] in,
    output logic                                 out_valid,
    input  logic                                 out_ready,
    output logic [TAP_LANES*READ_LANES*BITS-1:0] out
);
  localparam int A = $clog2(RING);
  localparam int M = $clog2(DEPTH);
  localparam int CELL = READ_LANES * BITS;
  localparam int WAYS = (LANES + READ_LANES - 1) / READ_LANES;
  localparam int WAY_BITS = WIRED ? 0 : $clog2(WAYS);
  // Unless addresses wrap by themselves, a word's number is its address or DEPTH less, with a sign.
  localparam bit WRAPS = SLOTS == 0 && ROWS == 0 && RING != 2 ** A;
  localparam int N = WRAPS ? A + 1 : A;
  localparam int P = N + WAY_BITS;
  localparam int W = $clog2(KEPT_WORDS + RING + 1);
  // A page keeps its address in the ring until its last word has been read.
  localparam int REACH = PAGE > 0 ? RING - PAGE + 1 : RING;
  localparam int TAP_STEPS = (TAPS + TAP_LANES - 1) / TAP_LANES;
  localparam int STEP_BITS = TAP_STEPS > 1 ? $clog2(TAP_STEPS) : 1;
  localparam int WORD_BITS = FRAME_WORDS > 1 ? $clog2(FRAME_WORDS) : 1;
  localparam int FRAME_BITS = $clog2(DEPTH / KEPT_WORDS + 3);

  // `written`, `limit` and `newest` count kept words from the first of the frame that is being read.
  logic [W-1:0] written, limit, newest;
  logic [WORD_BITS-1:0] word_number;
  logic [FRAME_BITS-1:0] whole_frames;
  logic [M-1:0] write_address, place_address;
  logic [N-1:0] base;
  logic [P-1:0] position, inner, first_place;
  logic [STEP_BITS-1:0] tap_step;
  logic has_word, has_address, laps, is_kept, primed, last_word, last_inner, last_taps, last_row;
  logic is_final;
  // The last row waits for the whole frame, so that no frame ends before its input has.
  wire available = last_row ? whole_frames != 0 : written > newest;
  wire take = in_valid && in_ready;
  wire write = take && is_kept;
  wire read = available && (!out_valid || out_ready);
  wire frees = read && is_final;
  wire taps_end = read && last_inner;
  wire moves = taps_end && last_taps;
  wire frame_arrives = take && last_word;
  wire frame_leaves = moves && last_row;

  function automatic logic [A-1:0] address_of(input logic [N-1:0] number);
    address_of = number[A-1:0] + (WRAPS && number[N-1] ? A'(DEPTH) : '0);
  endfunction

  if (SLOTS > 0 || PAGE > 0) begin : g_reuse
    logic [M:0] held;
    assign has_word = held != (M + 1)'(DEPTH);
    always_ff @(posedge clk)
      if (!rst_n) held <= '0;
      else if (write != frees) held <= held + (write ? (M + 1)'(1) : '1);
  end else begin : g_no_reuse
    assign has_word = 1'b1;
  end

  if (ROWS > 0) begin : g_no_addresses
    wire unused_ring = &{limit, write_address};
    assign {laps, write_address, place_address} = '0;
  end else if (SLOTS > 0) begin : g_in_place
    wire unused_limit = &limit;
    assign has_address = 1'b1;
    assign laps = 1'b0;
    if (COLUMNS > 0) begin : g_transpose
      qord_stride #(.RUN(RUN_WORDS), .SLOTS(SLOTS), .COLUMNS(COLUMNS)) writes (
          .clk, .rst_n, .step(write), .address(write_address));
      qord_stride #(.RUN(RUN_WORDS), .SLOTS(SLOTS), .COLUMNS(COLUMNS), .FIRST_STRIDE(COLUMNS)) reads (
          .clk, .rst_n, .step(read), .address(place_address));
    end else begin : g_flip
      localparam int BLOCK = SLOTS * RUN_WORDS;
      qord_mirror #(
          .RUN(RUN_WORDS), .SLOTS(SLOTS), .UP_FROM(0), .DOWN_FROM(DEPTH - RUN_WORDS), .BITS(A)
      ) writes (.clk, .rst_n, .step(write), .address(write_address));
      qord_mirror #(
          .RUN(RUN_WORDS), .SLOTS(SLOTS), .UP_FROM(DEPTH - BLOCK), .DOWN_FROM(BLOCK - RUN_WORDS),
          .STARTS_UP(0), .BITS(A)
      ) reads (.clk, .rst_n, .step(read), .address(place_address));
    end
  end else begin : g_ring
    logic [A-1:0] ring_address;
    logic last_address;
    assign has_address = written < limit;
    assign laps = WRAPS && write && last_address;
    qord_counter #(.COUNT(RING)) writes (
        .clk, .rst_n, .step(write), .value(ring_address), .last(last_address));
    if (PAGE > 0) begin : g_paged
      qord_pages #(.PAGE(PAGE), .RING(RING), .DEPTH(DEPTH)) pages (
          .clk, .rst_n, .write, .ring_write_address(ring_address), .write_address,
          .read(frees), .ring_read_address(first_place), .read_address(place_address));
    end else begin : g_whole
      assign write_address = ring_address;
      assign place_address = '0;
    end
  end

  assign in_ready = !is_kept || (has_word && has_address);
  qord_counter #(.COUNT(FRAME_WORDS)) words (
      .clk, .rst_n, .step(take), .value(word_number), .last(last_word));
  qord_counter #(.COUNT(TAP_STEPS)) taps (
      .clk, .rst_n, .step(taps_end), .value(tap_step), .last(last_taps));
  logic [(INNER > 1 ? $clog2(INNER) : 1)-1:0] inner_cell;
  qord_counter #(.COUNT(INNER)) inners (
      .clk, .rst_n, .step(read), .value(inner_cell), .last(last_inner));
  assign inner = P'(inner_cell);
  always_ff @(posedge clk) begin
    if (!rst_n || frame_arrives || KEPT_WORDS == FRAME_WORDS) is_kept <= FIRST_WORD == 0;
    else if (take && word_number == WORD_BITS'(FIRST_WORD + KEPT_WORDS - 1)) is_kept <= 1'b0;
    else if (take && word_number == WORD_BITS'(FIRST_WORD - 1)) is_kept <= 1'b1;
    if (!rst_n) begin
      written <= '0;
      whole_frames <= '0;
      out_valid <= 1'b0;
    end else begin
      written <= written + ((frame_leaves ? W'(-KEPT_WORDS) : '0) + W'(write));
      if (frame_arrives != frame_leaves)
        whole_frames <= whole_frames + (frame_arrives ? FRAME_BITS'(1) : '1);
      if (!out_valid || out_ready) out_valid <= available;
    end
  end

  // The loops run one row ahead, so that their sums have a cycle to themselves.
  logic [LOOPS:0] lasts;
  wire loads = moves || !primed;
  assign lasts[LOOPS] = 1'b1;
  for (genvar k = 0; k <= LOOPS; k++) begin : g_loop
    // Over the loops outside this one.
    logic [W-1:0] down, oldest;
    logic [P-1:0] across;
    logic is_held, comes_back;
    if (k == 0) begin : g_none
      assign {down, oldest, across, is_held, comes_back} = '0;
    end else begin : g_sums
      localparam int B = LOOP_BITS[(k-1)*32+:32];
      localparam int FIRST = FIRSTS[(k-1)*32+:32];
      localparam int COUNT = FIRSTS[k*32+:32] - FIRST;
      localparam int FIRST_TURN = FIRST_TURNS[(k-1)*32+:32];
      localparam int OWN_TURNS = FIRST_TURNS[k*32+:32] - FIRST_TURN;
      logic [B-1:0] offset, keep;
      logic holds;
      wire step = loads && &lasts[LOOPS:k];
      wire unused_bits = &{offset, keep};
      qord_walk #(
          .BITS(B), .TURN_BITS(TURN_BITS[(k-1)*32+:32]), .STRETCHES(COUNT),
          .DWELL_BITS(DWELL_BITS[(k-1)*32+:32]), .LAST_DWELLS(LAST_DWELLS[FIRST*32+:COUNT*32]),
          .LAST_TURNS(LAST_TURNS[FIRST*32+:COUNT*32]), .NEXT_STARTS(NEXT_STARTS[FIRST*32+:COUNT*32]),
          .STRIDES(STRIDES[FIRST*32+:COUNT*32]), .KEEPS(KEEPS[FIRST*32+:COUNT*32]),
          .FOLLOWS(FOLLOWS[FIRST+:COUNT]), .HOLDS(HOLDS[FIRST+:COUNT])
      ) walk (
          .clk, .rst_n, .step, .offset, .keep, .holds, .last(lasts[k-1]));
      assign down = g_loop[k-1].down + (ACROSS[k-1] ? '0 : W'(offset));
      assign across = g_loop[k-1].across + (ACROSS[k-1] ? P'(offset) : '0);
      assign oldest = g_loop[k-1].oldest + (g_loop[k-1].is_held ? '0 : W'(keep));
      assign is_held = g_loop[k-1].is_held || holds;
      if (OWN_TURNS > 0) begin : g_repeats
        localparam logic [OWN_TURNS-1:0] OWN_FINALS = FINALS[FIRST_TURN+:OWN_TURNS];
        logic [$clog2(OWN_TURNS)-1:0] turn;
        logic unused_last;
        qord_counter #(.COUNT(OWN_TURNS)) turns (.clk, .rst_n, .step, .value(turn), .last(unused_last));
        assign comes_back = g_loop[k-1].comes_back || !OWN_FINALS[turn];
      end else begin : g_once
        assign comes_back = g_loop[k-1].comes_back;
      end
    end
  end
  wire [N-1:0] row_number = base + N'(g_loop[LOOPS].down);
  wire [P-1:0] next_position = (P'(row_number) << WAY_BITS) + g_loop[LOOPS].across;
  wire [N-1:0] lap = laps ? N'(DEPTH) : '0;
  always_ff @(posedge clk) begin
    primed <= rst_n;
    if (loads || FIRST_TURNS == 0) is_final <= !g_loop[LOOPS].comes_back;
    position <= (loads ? next_position : position) - (P'(lap) << WAY_BITS);
    if (!rst_n) base <= '0;
    else if (laps || (loads && &lasts))
      base <= base + ((WRAPS && !(loads && &lasts) ? '0 : N'(KEPT_WORDS)) - lap);
    if (!rst_n) begin
      limit <= '0;
      newest <= '0;
      last_row <= 1'b0;
    end else if (loads) begin
      limit <= g_loop[LOOPS].oldest + W'(REACH);
      newest <= g_loop[LOOPS].down + W'(SPAN_WORDS - 1);
      last_row <= &lasts;
    end
  end

  // A lane that has no tap left repeats one, so that no lane is ever unknown.
  function automatic int tap_offset(input int step, input int lane);
    int tap;
    tap = step * TAP_LANES + (step * TAP_LANES + lane < TAPS ? lane : 0);
    tap_offset = TAP_OFFSETS[(TAP_ENTRIES > 1 ? tap : 0)*32+:32] + tap * TAP_STRIDE;
  endfunction

  wire unused = &{g_loop[LOOPS].is_held, tap_step, inner, place_address, first_place, RUN_WORDS, COLUMNS,
                  ROW_PART, PADDED_ROWS, PADDED_COLUMNS, FINALS, frees};
  if (WIRED) begin : g_wired
    logic [LANES*BITS-1:0] word;
    logic [TAP_STEPS*TAP_LANES*CELL-1:0] beats;
    logic [STEP_BITS-1:0] beat;
    wire unused_cells = &word;
    assign first_place = position;
    always_ff @(posedge clk) if (read) beat <= tap_step;
    qord_ram #(.BITS(LANES * BITS), .DEPTH(DEPTH), .STORAGE(STORAGE)) ram (
        .clk, .write, .write_address, .write_word(in), .read,
        .read_address(address_of(position)), .read_word(word));
    for (genvar i0 = 0; i0 < TAP_STEPS * TAP_LANES; i0 += 1024) begin : g_taps
      for (genvar i = i0; i < TAP_STEPS * TAP_LANES && i < i0 + 1024; i++) begin : g_tap
        localparam int FROM = tap_offset(i / TAP_LANES, i % TAP_LANES);
        assign beats[i*CELL+:CELL] = word[FROM*CELL+:CELL];
      end
    end
    qord_select #(.WAYS(TAP_STEPS), .BITS(TAP_LANES * CELL)) choose (
        .words(beats), .index(beat), .word(out));
  end else begin : g_copies
    logic [P-1:0] walked;
    always_ff @(posedge clk)
      if (!rst_n || moves || TAP_STEPS == 1 || TAP_STRIDE == 0) walked <= '0;
      else if (taps_end) walked <= walked + P'(TAP_LANES * TAP_STRIDE);
    wire [P-1:0] common = position + walked + inner;
    logic [TAP_LANES*M-1:0] addresses;
    logic [TAP_LANES*CELL-1:0] cells;
    if (BANKS > 0) begin : g_banks
      localparam int BANK_WAYS = 2 ** WAY_BITS;
      localparam int LAST_LANES = TAPS - (TAP_STEPS - 1) * TAP_LANES;
      logic was_last;
      always_ff @(posedge clk) if (read) was_last <= last_taps;
      // Here a lane that has no tap left may read what was never written.
      assign out = was_last ? (TAP_LANES * CELL)'(cells[LAST_LANES*CELL-1:0]) : cells;
      if (ROWS > 0) begin : g_corner_turn
        wire unused_addresses = &{addresses, BANK_WAYS};
        qord_corner_turn #(
            .CELL(CELL), .WAYS(WAYS), .TAPS(TAP_LANES), .BANKS(BANKS), .ROWS(ROWS), .COLUMNS(COLUMNS),
            .ROW_PART(ROW_PART), .COLUMN_PART(TAPS), .PADDED_ROWS(PADDED_ROWS),
            .PADDED_COLUMNS(PADDED_COLUMNS), .STORAGE(STORAGE)
        ) turn (
            .clk, .rst_n, .has_room(has_address), .write, .write_word(in), .read, .read_cells(cells));
      end else begin : g_skewed_ring
        qord_banks #(
            .CELL(CELL), .WAYS(BANK_WAYS), .TAPS(TAP_LANES), .BANKS(BANKS),
            .STRIDE(TAP_STRIDE / BANK_WAYS), .DEPTH(DEPTH), .STORAGE(STORAGE)
        ) banks (
            .clk, .write, .write_address, .write_word((BANK_WAYS * CELL)'(in)), .read,
            .read_addresses(addresses), .read_way(first_place[(WAYS > 1 ? WAY_BITS : 1)-1:0]),
            .read_cells(cells));
      end
    end else begin : g_no_banks
      assign out = cells;
    end
    for (genvar t0 = 0; t0 < TAP_LANES; t0 += 1024) begin : g_taps
      for (genvar t = t0; t < TAP_LANES && t < t0 + 1024; t++) begin : g_tap
        logic [P-1:0] offset;
        if (TAP_ENTRIES > 1) begin : g_tabled
          logic [TAP_STEPS*P-1:0] offsets;
          for (genvar s = 0; s < TAP_STEPS; s++) begin : g_step
            localparam int OFFSET = tap_offset(s, t);
            assign offsets[s*P+:P] = P'(OFFSET);
          end
          qord_select #(.WAYS(TAP_STEPS), .BITS(P)) look_up (
              .words(offsets), .index(tap_step), .word(offset));
        end else begin : g_even
          localparam int OFFSET = tap_offset(0, t);
          localparam bit RUNS_OUT = (TAP_STEPS - 1) * TAP_LANES + t >= TAPS;
          assign offset = RUNS_OUT && last_taps ? TAP_OFFSETS[P-1:0] : P'(OFFSET);
        end
        wire [P-1:0] place = common + offset;
        if (t == 0) begin : g_first
          assign first_place = place;
        end
        assign addresses[t*M+:M] = SLOTS > 0 || PAGE > 0 ? place_address : M'(address_of(place[P-1-:N]));
        if (BANKS == 0) begin : g_copy
          logic [LANES*BITS-1:0] word;
          logic [(WAYS > 1 ? WAY_BITS : 1)-1:0] way;
          always_ff @(posedge clk) if (read) way <= place[(WAYS > 1 ? WAY_BITS : 1)-1:0];
          qord_ram #(.BITS(LANES * BITS), .DEPTH(DEPTH), .STORAGE(STORAGE)) ram (
              .clk, .write, .write_address, .write_word(in), .read, .read_address(addresses[t*M+:M]),
              .read_word(word));
          qord_select #(.WAYS(WAYS), .BITS(CELL)) choose (
              .words((WAYS * CELL)'(word)), .index(way), .word(cells[t*CELL+:CELL]));
        end else begin : g_no_copy
          wire unused_way = &place;
        end
      end
    end
  end
endmodule

// A FIFO that can repeat itself: each run of RUN_WORDS words is read PASSES times. Words can be
// read two cycles after a group of COMMIT_WORDS is complete.
//
// With several BANKS it holds matrices of ROWS rows. Row r goes to bank r mod BANKS, a word read
// has one word of each bank, interleaved lane by lane, and a matrix is one group.
//
// With CELLS it reads them by columns. A row is then that many cells of READ_LANES elements, and it
// goes from top to bottom for each INNER of them. With TRANSPOSES the banks are not interleaved.
module qord_fifo #(
    parameter int LANES        = 2,
    parameter int BITS         = 8,
    parameter int DEPTH        = 16,  // with CELLS, a power of two or whole rows
    parameter int STORAGE      = 1,
    parameter int COMMIT_WORDS = 6,
    parameter int RUN_WORDS    = 4,
    parameter int PASSES       = 3,
    parameter int BANKS        = 2,
    parameter int ROW_WORDS    = 2,
    parameter int ROWS         = 3,
    parameter int CELLS        = 0,
    parameter int INNER        = 1,
    parameter bit TRANSPOSES   = 0,
    parameter int READ_LANES   = LANES  // LANES is this times a power of two, or a row
) (
    input  logic                             clk,
    input  logic                             rst_n,
    input  logic                             in_valid,
    output logic                             in_ready,
    input  logic [           LANES*BITS-1:0] in,
    output logic                             out_valid,
    input  logic                             out_ready,
    output logic [BANKS*READ_LANES*BITS-1:0] out
);
  localparam int A = $clog2(DEPTH);
  localparam int WAYS = (LANES + READ_LANES - 1) / READ_LANES;
  localparam int WAY_BITS = WAYS > 1 ? $clog2(WAYS) : 1;
  // One bit above the address tells a full ring from an empty one.
  logic [A:0] write_position, after_write, readable, read_position, oldest;
  logic [BANKS-1:0] bank;
  logic [A-1:0] across;
  logic [WAY_BITS-1:0] way;
  wire write = in_valid && in_ready;
  wire read = read_position != readable && (!out_valid || out_ready);
  wire unused_after = &after_write;

  qord_advance #(.DEPTH(DEPTH)) writes (.position(write_position), .following(after_write));
  assign in_ready = write_position != {!oldest[A], oldest[A-1:0]};
  always_ff @(posedge clk)
    if (!rst_n) out_valid <= 1'b0;
    else if (!out_valid || out_ready) out_valid <= read_position != readable;

  if (BANKS > 1) begin : g_banked_write
    logic [A:0] unused_settled;
    logic row_ends, last_row;
    qord_every #(.COUNT(ROWS)) rows (.clk, .rst_n, .step(row_ends), .last(last_row));
    qord_pointer #(.DEPTH(DEPTH), .WORDS(ROW_WORDS)) pointer (
        .clk, .rst_n, .step(write), .final_pass(bank[BANKS-1] || last_row), .pass_ends(row_ends),
        .position(write_position), .settled(unused_settled));
    always_ff @(posedge clk)
      if (!rst_n || (row_ends && last_row)) bank <= BANKS'(1);
      else if (row_ends) bank <= {bank[BANKS-2:0], bank[BANKS-1]};
  end else begin : g_plain_write
    wire unused = &{ROWS, ROW_WORDS};
    assign bank = 1'b1;
    always_ff @(posedge clk)
      if (!rst_n) write_position <= '0;
      else if (write) write_position <= after_write;
  end

  if (COMMIT_WORDS > 1) begin : g_commit
    logic completes;
    qord_every #(.COUNT(COMMIT_WORDS)) words (.clk, .rst_n, .step(write), .last(completes));
    always_ff @(posedge clk)
      if (!rst_n) readable <= '0;
      else if (write && completes) readable <= after_write;
  end else begin : g_cut_through
    assign readable = write_position;
  end

  if (CELLS > 0) begin : g_columns
    localparam int CELL_BITS = CELLS > 1 ? $clog2(CELLS) : 1;
    logic [CELL_BITS-1:0] column;
    logic last_inner, at_bottom, final_pass;
    wire row_ends = read && last_inner;
    wire pass_ends = row_ends && at_bottom && column == CELL_BITS'(CELLS - 1);
    wire run_ends = pass_ends && final_pass;
    logic [A:0] below;
    qord_advance #(.DEPTH(DEPTH), .WORDS(ROW_WORDS)) reads (.position(read_position), .following(below));
    qord_every #(.COUNT(INNER)) inners (.clk, .rst_n, .step(read), .last(last_inner));
    qord_every #(.COUNT(RUN_WORDS / ROW_WORDS)) rows (.clk, .rst_n, .step(row_ends), .last(at_bottom));
    qord_every #(.COUNT(PASSES)) passes (.clk, .rst_n, .step(pass_ends), .last(final_pass));
    assign across = ROW_WORDS > 1 ? A'(32'(column) >> $clog2(WAYS)) : '0;
    always_ff @(posedge clk) begin
      if (read) way <= column[WAY_BITS-1:0];
      if (!rst_n || pass_ends || CELLS == 1) column <= '0;
      else if (read) column <= column + CELL_BITS'(last_inner && !at_bottom ? 1 - INNER : 1);
      if (!rst_n) read_position <= '0;
      else if (row_ends) read_position <= at_bottom && !run_ends ? oldest : below;
      if (!rst_n) oldest <= '0;
      else if (run_ends) oldest <= below;
    end
  end else if (PASSES > 1) begin : g_replay
    assign {across, way} = '0;
    logic pass_ends, final_pass;
    qord_every #(.COUNT(PASSES)) passes (.clk, .rst_n, .step(pass_ends), .last(final_pass));
    qord_pointer #(.DEPTH(DEPTH), .WORDS(RUN_WORDS)) pointer (
        .clk, .rst_n, .step(read), .final_pass, .pass_ends, .position(read_position),
        .settled(oldest));
  end else begin : g_once
    logic [A:0] following;
    wire unused = &RUN_WORDS;
    qord_advance #(.DEPTH(DEPTH)) reads (.position(read_position), .following);
    assign {across, way} = '0;
    assign oldest = read_position;
    always_ff @(posedge clk)
      if (!rst_n) read_position <= '0;
      else if (read) read_position <= following;
  end

  wire unused_inner = &INNER;
  for (genvar b0 = 0; b0 < BANKS; b0 += 1024) begin : g_banks
    for (genvar b = b0; b < BANKS && b < b0 + 1024; b++) begin : g_bank
      logic [LANES*BITS-1:0] word;
      logic [READ_LANES*BITS-1:0] chosen;
      // A matrix's last rows go to every bank that has none, so that no lane is ever unknown.
      wire selected = bank[b] || (b >= (ROWS - 1) % BANKS + 1 && bank[(ROWS-1)%BANKS]);
      qord_ram #(.BITS(LANES * BITS), .DEPTH(DEPTH), .STORAGE(STORAGE)) ram (
          .clk, .write(write && selected), .write_address(write_position[A-1:0]), .write_word(in),
          .read, .read_address(read_position[A-1:0] + across), .read_word(word));
      qord_select #(.WAYS(WAYS), .BITS(READ_LANES * BITS)) choose (
          .words((WAYS * READ_LANES * BITS)'(word)), .index(way), .word(chosen));
      if (BANKS == 1 || TRANSPOSES) begin : g_whole
        assign out[b*READ_LANES*BITS+:READ_LANES*BITS] = chosen;
      end else begin : g_interleaved
        for (genvar i0 = 0; i0 < READ_LANES; i0 += 1024) begin : g_lanes
          for (genvar i = i0; i < READ_LANES && i < i0 + 1024; i++) begin : g_lane
            assign out[(i*BANKS+b)*BITS+:BITS] = chosen[i*BITS+:BITS];
          end
        end
      end
    end
  end
endmodule

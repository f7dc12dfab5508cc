// Transposes matrices of ROWS by COLUMNS cells in place: WAYS cells of a row enter in a beat, and TAPS
// of a column leave. Cell (r, c) lies in bank r + c modulo BANKS, so the cells of a beat never meet.
//
// Each matrix is written where the one before was read, as qord_stride explains. Here it is padded
// with empty columns on the left and empty rows below, until both counts are 1 modulo BANKS. That
// keeps every cell's bank the same from one matrix to the next, and lets the writer lead the reader.
module qord_corner_turn #(
    parameter int CELL           = 8,
    parameter int WAYS           = 3,
    parameter int TAPS           = 2,
    parameter int BANKS          = 4,  // a power of two, and no fewer than either
    parameter int ROWS           = 8,
    parameter int COLUMNS        = 24,
    parameter int ROW_PART       = 8,  // of a row, and of a column: cells that start a new beat
    parameter int COLUMN_PART    = 8,
    parameter int PADDED_ROWS    = 9,
    parameter int PADDED_COLUMNS = 25,
    parameter int STORAGE        = 1
) (
    input  logic                 clk,
    input  logic                 rst_n,
    output logic                 has_room,
    input  logic                 write,
    input  logic [WAYS*CELL-1:0] write_word,
    input  logic                 read,
    output logic [TAPS*CELL-1:0] read_cells
);
  localparam int SLOTS = PADDED_ROWS * PADDED_COLUMNS - 1;
  localparam int S = $clog2(SLOTS);
  localparam int A = $clog2(SLOTS / BANKS);
  localparam int B = BANKS > 1 ? $clog2(BANKS) : 1;
  localparam int MARGIN = PADDED_COLUMNS - COLUMNS;
  localparam int ROUND = 2 ** $clog2(WAYS);
  localparam int ROUND_BITS = WAYS > 1 ? $clog2(WAYS) : 1;

  logic [S:0] write_advance, read_advance;
  logic [B-1:0] write_bank, read_bank, was_first;
  logic [BANKS-1:0] is_written, unused_is_read;
  logic [BANKS*A-1:0] write_addresses, read_addresses;
  qord_sweep #(
      .BANKS(BANKS), .SLOTS(SLOTS), .LANES(WAYS), .PART(ROW_PART), .LENGTH(COLUMNS), .LINES(ROWS),
      .PITCH(PADDED_COLUMNS), .FIRST(MARGIN), .FACTOR(PADDED_COLUMNS)
  ) writes (
      .clk, .rst_n, .step(write), .advance(write_advance), .first_bank(write_bank),
      .is_used(is_written), .addresses(write_addresses));
  qord_sweep #(
      .BANKS(BANKS), .SLOTS(SLOTS), .LANES(TAPS), .PART(COLUMN_PART), .LENGTH(ROWS), .LINES(COLUMNS),
      .PITCH(PADDED_ROWS), .FIRST(MARGIN * PADDED_ROWS), .FACTOR(PADDED_COLUMNS),
      .FIRST_STRIDE(PADDED_COLUMNS)
  ) reads (
      .clk, .rst_n, .step(read), .advance(read_advance), .first_bank(read_bank),
      .is_used(unused_is_read), .addresses(read_addresses));

  // How far the reader's index in one matrix is past a whole word of the writer's in the next.
  logic [S+1:0] room;
  assign has_room = !room[S+1];
  always_ff @(posedge clk)
    if (!rst_n) room <= (S + 2)'(SLOTS + 1) + (S + 2)'(MARGIN * (PADDED_ROWS - 1) - WAYS);
    else room <= room + (read ? {1'b0, read_advance} : '0) - (write ? {1'b0, write_advance} : '0);

  logic [ROUND*CELL-1:0] skewed;
  logic [BANKS*CELL-1:0] cells, given;
  wire unused = &{given, write_bank};
  always_ff @(posedge clk) if (read) was_first <= read_bank;
  assign read_cells = given[TAPS*CELL-1:0];
  qord_rotate #(.COUNT(ROUND), .BITS(CELL)) skew (
      .in((ROUND * CELL)'(write_word)), .by(-write_bank[ROUND_BITS-1:0]), .out(skewed));
  qord_rotate #(.COUNT(BANKS), .BITS(CELL)) give (.in(cells), .by(was_first), .out(given));
  for (genvar i = 0; i < BANKS; i++) begin : g_bank
    qord_ram #(.BITS(CELL), .DEPTH(SLOTS / BANKS), .STORAGE(STORAGE)) ram (
        .clk, .write(write && is_written[i]), .write_address(write_addresses[i*A+:A]),
        .write_word(skewed[(i&(ROUND-1))*CELL+:CELL]), .read, .read_address(read_addresses[i*A+:A]),
        .read_word(cells[i*CELL+:CELL]));
  end
endmodule

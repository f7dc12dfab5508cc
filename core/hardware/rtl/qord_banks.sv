// A memory that takes a word of WAYS cells, and gives one cell of each of TAPS words that lie STRIDE
// apart. Every cell is kept once, in one of BANKS memories that are a cell wide. Words are skewed:
// each starts in another bank than the word a stride before, so no two taps ever meet.
module qord_banks #(
    parameter int CELL     = 8,
    parameter int WAYS     = 2,   // a power of two
    parameter int TAPS     = 3,
    parameter int BANKS    = 4,   // a power of two, and no fewer than either
    parameter int STRIDE   = 6,
    parameter int DEPTH    = 24,  // in words: a multiple of BANKS times the power of two in STRIDE
    parameter int STORAGE  = 1,
    parameter int A        = $clog2(DEPTH),
    parameter int WAY_BITS = WAYS > 1 ? $clog2(WAYS) : 1
) (
    input  logic                 clk,
    input  logic                 write,
    input  logic [        A-1:0] write_address,
    input  logic [WAYS*CELL-1:0] write_word,
    input  logic                 read,
    input  logic [   TAPS*A-1:0] read_addresses,
    input  logic [ WAY_BITS-1:0] read_way,
    output logic [TAPS*CELL-1:0] read_cells
);
  localparam int B = $clog2(BANKS);
  // A word's skew is the B bits of its address above LOW. Those of STRIDE are odd.
  localparam int LOW = $clog2(STRIDE & -STRIDE);
  localparam int ODD = STRIDE / 2 ** LOW;
  // A word's cells lie this many banks apart, so as many words share a place.
  localparam int SHARE = BANKS / WAYS;
  localparam int PLACE = A - $clog2(SHARE);

  function automatic logic [PLACE-1:0] place_of(input logic [A-1:0] address);
    place_of = PLACE'(((address >> (LOW + $clog2(SHARE))) << LOW) | (address & A'(2 ** LOW - 1)));
  endfunction

  wire [B-1:0] write_skew = write_address[LOW+:B];
  wire [WAY_BITS-1:0] write_turn = WAY_BITS'(write_skew >> $clog2(SHARE));
  logic [WAYS*CELL-1:0] skewed;
  qord_rotate #(.COUNT(WAYS), .BITS(CELL)) skew (.in(write_word), .by(-write_turn), .out(skewed));

  // `asked` and `given` are counted from the first tap's bank.
  wire [B-1:0] first_bank = (B'(read_way) << $clog2(SHARE)) + read_addresses[LOW+:B];
  logic [B-1:0] was_first;
  logic [BANKS*PLACE-1:0] asked, places;
  logic [BANKS*CELL-1:0] cells, given;
  wire unused = &given;
  always_ff @(posedge clk) if (read) was_first <= first_bank;
  qord_rotate #(.COUNT(BANKS), .BITS(PLACE)) ask (.in(asked), .by(-first_bank), .out(places));
  qord_rotate #(.COUNT(BANKS), .BITS(CELL)) give (.in(cells), .by(was_first), .out(given));

  for (genvar i = 0; i < BANKS; i++) begin : g_bank
    localparam int TAPS_BANK = (i * ODD) & (BANKS - 1);
    assign asked[TAPS_BANK*PLACE+:PLACE] = place_of(read_addresses[(i < TAPS ? i : 0)*A+:A]);
    if (i < TAPS) begin : g_tap
      assign read_cells[i*CELL+:CELL] = given[TAPS_BANK*CELL+:CELL];
    end
    qord_ram #(.BITS(CELL), .DEPTH(DEPTH / SHARE), .STORAGE(STORAGE)) ram (
        .clk, .write(write && (write_skew & B'(SHARE - 1)) == B'(i % SHARE)),
        .write_address(place_of(write_address)), .write_word(skewed[i/SHARE*CELL+:CELL]), .read,
        .read_address(places[i*PLACE+:PLACE]), .read_word(cells[i*CELL+:CELL]));
  end
endmodule

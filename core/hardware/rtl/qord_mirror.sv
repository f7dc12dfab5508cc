// The addresses of a flip in place. Blocks of SLOTS runs of RUN words go up through the memory and
// down again in turn, so each is written where the one before was read.
module qord_mirror #(
    parameter int RUN       = 2,
    parameter int SLOTS     = 6,
    parameter int UP_FROM   = 0,  // a word's address, like the next
    parameter int DOWN_FROM = 12,
    parameter bit STARTS_UP = 1,
    parameter int BITS      = 4
) (
    input  logic            clk,
    input  logic            rst_n,
    input  logic            step,
    output logic [BITS-1:0] address
);
  logic [BITS-1:0] slot;  // in words
  logic [(RUN > 1 ? $clog2(RUN) : 1)-1:0] word;
  logic last_word, last_slot, rises;
  wire moves = step && last_word;

  assign address = slot + BITS'(word);
  qord_counter #(.COUNT(RUN)) words (.clk, .rst_n, .step, .value(word), .last(last_word));
  qord_every #(.COUNT(SLOTS)) slots (.clk, .rst_n, .step(moves), .last(last_slot));
  always_ff @(posedge clk)
    if (!rst_n) {rises, slot} <= {STARTS_UP, BITS'(STARTS_UP ? UP_FROM : DOWN_FROM)};
    else if (moves && last_slot) {rises, slot} <= {!rises, BITS'(rises ? DOWN_FROM : UP_FROM)};
    else if (moves) slot <= slot + BITS'(rises ? RUN : -RUN);
endmodule

// A position in a ring that goes over a run of WORDS words again and again, until `final_pass`.
// `settled` is the first word that it may still come back to.
module qord_pointer #(
    parameter int DEPTH = 8,
    parameter int WORDS = 3,
    parameter int BITS  = $clog2(DEPTH) + 1
) (
    input  logic            clk,
    input  logic            rst_n,
    input  logic            step,
    input  logic            final_pass,
    output logic            pass_ends,
    output logic [BITS-1:0] position,
    output logic [BITS-1:0] settled
);
  logic last_word;
  logic [BITS-1:0] following;
  qord_advance #(.DEPTH(DEPTH)) advance (.position, .following);
  qord_every #(.COUNT(WORDS)) words (.clk, .rst_n, .step, .last(last_word));
  assign pass_ends = step && last_word;
  always_ff @(posedge clk) begin
    if (!rst_n) position <= '0;
    else if (step) position <= last_word && !final_pass ? settled : following;
    if (!rst_n) settled <= '0;
    else if (step && final_pass) settled <= following;
  end
endmodule

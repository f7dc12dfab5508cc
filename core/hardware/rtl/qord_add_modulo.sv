// The sum of two numbers below MODULUS, modulo that.
module qord_add_modulo #(
    parameter int MODULUS = 11,
    parameter int BITS    = $clog2(MODULUS)
) (
    input  logic [BITS-1:0] a,
    input  logic [BITS-1:0] b,
    output logic [BITS-1:0] sum
);
  wire [BITS:0] whole = {1'b0, a} + {1'b0, b};
  wire [BITS:0] less = whole - (BITS + 1)'(MODULUS);
  assign sum = less[BITS] ? whole[BITS-1:0] : less[BITS-1:0];
endmodule

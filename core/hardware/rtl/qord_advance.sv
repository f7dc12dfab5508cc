// The position WORDS further on in a ring. One bit above the address tells odd laps from even.
module qord_advance #(
    parameter int DEPTH = 12,  // a power of two, or else a multiple of WORDS
    parameter int WORDS = 1,
    parameter int A     = $clog2(DEPTH)
) (
    input  logic [A:0] position,
    output logic [A:0] following
);
  wire laps = DEPTH != 2 ** A && position[A-1:0] == A'(DEPTH - WORDS);
  assign following = laps ? {!position[A], A'(0)} : position + (A + 1)'(WORDS);
endmodule

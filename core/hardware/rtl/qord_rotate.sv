// Part i of `out` is part i + `by` of `in`, around the end. COUNT is a power of two.
module qord_rotate #(
    parameter int COUNT   = 4,
    parameter int BITS    = 8,
    parameter int BY_BITS = COUNT > 1 ? $clog2(COUNT) : 1
) (
    input  logic [COUNT*BITS-1:0] in,
    input  logic [   BY_BITS-1:0] by,
    output logic [COUNT*BITS-1:0] out
);
  localparam int LEVELS = $clog2(COUNT);
  wire unused = &by;
  // The longest moves come first, so that little is left to do for a reader of the first parts.
  for (genvar level = 0; level <= LEVELS; level++) begin : g_level
    logic [COUNT*BITS-1:0] parts;
    if (level == 0) begin : g_in
      assign parts = in;
    end else begin : g_moved
      localparam int MOVE = (COUNT >> level) * BITS;
      wire [COUNT*BITS-1:0] from = g_level[level-1].parts;
      assign parts = by[LEVELS-level] ? {from[MOVE-1:0], from[COUNT*BITS-1:MOVE]} : from;
    end
  end
  assign out = g_level[LEVELS].parts;
endmodule

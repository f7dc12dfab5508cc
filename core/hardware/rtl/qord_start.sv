// After reset, and once every table has loaded, leaves two cycles in which tables fetch their first
// words. The second is `starting`. Then the design is `running`.
module qord_start (
    input  logic clk,
    input  logic rst_n,
    input  logic loaded,
    output logic starting,
    output logic running
);
  always_ff @(posedge clk) begin
    starting <= rst_n && loaded && !starting && !running;
    running  <= rst_n && (starting || running);
  end
endmodule

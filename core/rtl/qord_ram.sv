// A memory with one write port and one registered read port, in block RAM or in LUTs.
module qord_ram #(
    parameter int BITS  = 8,
    parameter int DEPTH = 16,
    parameter bit BLOCK = 0
) (
    input  logic                     clk,
    input  logic                     write,
    input  logic [$clog2(DEPTH)-1:0] write_address,
    input  logic [         BITS-1:0] write_word,
    input  logic                     read,
    input  logic [$clog2(DEPTH)-1:0] read_address,
    output logic [         BITS-1:0] read_word
);
  if (BLOCK) begin : g_block
    (* ram_style = "block" *) logic [BITS-1:0] words[0:DEPTH-1];
    always_ff @(posedge clk) begin
      if (write) words[write_address] <= write_word;
      if (read) read_word <= words[read_address];
    end
  end else begin : g_distributed
    (* ram_style = "distributed" *) logic [BITS-1:0] words[0:DEPTH-1];
    always_ff @(posedge clk) begin
      if (write) words[write_address] <= write_word;
      if (read) read_word <= words[read_address];
    end
  end
endmodule

// Maps a ring's addresses to a smaller memory, in pages of PAGE words. Each page is written and read
// whole and in order, but pages are read in any order. `read` is for a page's last time: its words
// then make room for the next that is written, so the user must never hold more than DEPTH words.
module qord_pages #(
    parameter int PAGE  = 2,   // a power of two
    parameter int RING  = 16,  // a power of two
    parameter int DEPTH = 6    // two pages or more
) (
    input  logic                     clk,
    input  logic                     rst_n,
    input  logic                     write,
    input  logic [ $clog2(RING)-1:0] ring_write_address,
    output logic [$clog2(DEPTH)-1:0] write_address,
    input  logic                     read,
    input  logic [ $clog2(RING)-1:0] ring_read_address,
    output logic [$clog2(DEPTH)-1:0] read_address
);
  localparam int R = $clog2(RING);
  localparam int A = $clog2(DEPTH);
  localparam int LOW = $clog2(PAGE);
  localparam int SLOTS = DEPTH / PAGE;
  localparam logic [A-1:0] IN_PAGE = A'(PAGE - 1);

  // The slot of each page of the ring, and a queue of the slots in the order that they were read.
  (* ram_style = "distributed" *) logic [A-LOW-1:0] slots[0:RING/PAGE-1];
  (* ram_style = "distributed" *) logic [A-LOW-1:0] freed[0:SLOTS-1];
  logic [A-LOW-1:0] head, tail;
  logic last_head, unused_last, is_first_lap;
  wire [A-1:0] write_offset = ring_write_address[A-1:0] & IN_PAGE;
  wire [A-1:0] read_offset = ring_read_address[A-1:0] & IN_PAGE;
  wire page_arrives = write && write_offset == IN_PAGE;
  wire [A-LOW-1:0] write_slot = is_first_lap ? head : freed[head];
  wire [A-LOW-1:0] read_slot = slots[ring_read_address[R-1:LOW]];
  assign write_address = (A'(write_slot) << LOW) | write_offset;
  assign read_address  = (A'(read_slot) << LOW) | read_offset;

  qord_counter #(.COUNT(SLOTS)) heads (
      .clk, .rst_n, .step(page_arrives), .value(head), .last(last_head));
  qord_counter #(.COUNT(SLOTS)) tails (
      .clk, .rst_n, .step(read && read_offset == IN_PAGE), .value(tail), .last(unused_last));
  always_ff @(posedge clk) begin
    if (write) slots[ring_write_address[R-1:LOW]] <= write_slot;
    if (read) freed[tail] <= read_slot;
    if (!rst_n) is_first_lap <= 1'b1;
    else if (page_arrives && last_head) is_first_lap <= 1'b0;
  end
endmodule

// Gives the largest word so far, one cycle later.
module peak (
  input             clk,
  input             rst,
  input      [15:0] x,
  input             x_valid,
  output            x_ready,
  output reg [15:0] y,
  output reg        y_valid,
  input             y_ready
);
  assign x_ready = y_ready || !y_valid;

  always @(posedge clk)
    if (rst) begin
      y       <= 0;
      y_valid <= 0;
    end else if (x_ready) begin
      y_valid <= x_valid;
      if (x_valid && x > y) y <= x;
    end
endmodule

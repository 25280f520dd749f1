module f(input [7:0] x, input x_valid, output x_ready);
  wire [7:0] fork0_outs_0;
  wire fork0_outs_0_valid;
  wire fork0_outs_0_ready;
  wire [7:0] fork0_outs_1;
  wire fork0_outs_1_valid;
  wire fork0_outs_1_ready;
  wire [7:0] addi0_result;
  wire addi0_result_valid;
  wire addi0_result_ready;
  my_fork #(.SIZE(2)) fork0 (.ins(x), .ins_valid(x_valid), .ins_ready(x_ready),
    .outs({fork0_outs_1, fork0_outs_0}), .outs_valid({fork0_outs_1_valid, fork0_outs_0_valid}),
    .outs_ready({fork0_outs_1_ready, fork0_outs_0_ready}));
  my_add addi0 (.lhs(fork0_outs_0), .lhs_valid(fork0_outs_0_valid), .lhs_ready(fork0_outs_0_ready),
    .rhs(fork0_outs_1), .rhs_valid(fork0_outs_1_valid), .rhs_ready(fork0_outs_1_ready),
    .result(addi0_result), .result_valid(addi0_result_valid), .result_ready(addi0_result_ready));
endmodule

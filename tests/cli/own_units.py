"""Small units in Verilog and VHDL, and circuits around them."""

ADDER = """handshake.func @f(%x: i8, %y: i8) -> i8 {
  %z = arith.addi %x, %y : i8
  return %z : i8
}
"""

SLOW_ADDER = """module addi(input clk, rst, input [7:0] a, b, input a_valid, b_valid,
    output a_ready, b_ready, output reg [7:0] y, output reg y_valid, input y_ready);
  wire moves = y_ready || !y_valid;
  assign a_ready = b_valid && moves, b_ready = a_valid && moves;
  always @(posedge clk)
    if (rst) y_valid <= 0; else if (moves) {y, y_valid} <= {a + b, a_valid && b_valid};
endmodule
"""

FLOAT_ADDER = """module addf(input clk, rst, input [31:0] a, b, input a_valid, b_valid,
    output a_ready, b_ready, output [31:0] y, output reg y_valid, input y_ready);
  wire valid_moves = y_ready || !y_valid;
  assign a_ready = b_valid && valid_moves, b_ready = a_valid && valid_moves;
  always @(posedge clk) if (rst) y_valid <= 0; else if (valid_moves) y_valid <= a_valid && b_valid;
  vendor_adder core(.clk(clk), .ce(valid_moves), .x(a), .y(b), .r(y));
endmodule
"""


def around(width=16, result=None):
    """A circuit that only passes `x` through the external function `unit`."""
    given, got = f"i{width}", f"i{result or width}"
    return f"""handshake.func private @unit({given}) -> {got}
handshake.func @f(%x: {given}) -> {got} {{
  %y = instance @unit(%x) : ({given}) -> {got}
  return %y : {got}
}}
"""


def verilog(body, width=16, result=None, ports=""):
    """A unit that takes no cycle, and whose `body` drives `y`. The body starts on line 4."""
    return f"""module unit(input clk, rst, input [{width - 1}:0] x, input x_valid, output x_ready,
  output [{(result or width) - 1}:0] y, output y_valid, input y_ready{ports});
  assign y_valid = x_valid, x_ready = y_ready; wire fires = x_valid && y_ready;
{body}
endmodule
"""


def vhdl(body, declarations="", width=16, result=None):
    return f"""library ieee; use ieee.std_logic_1164.all; use ieee.numeric_std.all;
entity unit is port (clk, rst : in std_logic;
  x : in std_logic_vector({width - 1} downto 0); x_valid : in std_logic; x_ready : out std_logic;
  y : out std_logic_vector({(result or width) - 1} downto 0);
  y_valid : out std_logic; y_ready : in std_logic);
end entity;
architecture a of unit is {declarations}
begin y_valid <= x_valid; x_ready <= y_ready;
{body}
end architecture;
"""

-- Multiplies by a constant, with one addition in each cycle.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity scale is
  generic (FACTOR : positive := 2);
  port (
    clk, rst   : in  std_logic;
    ins        : in  std_logic_vector(15 downto 0);
    ins_valid  : in  std_logic;
    ins_ready  : out std_logic;
    outs       : out std_logic_vector(15 downto 0);
    outs_valid : out std_logic;
    outs_ready : in  std_logic);
end entity;

architecture serial of scale is
  signal sum   : unsigned(15 downto 0);
  signal steps : natural range 0 to FACTOR;
begin
  outs       <= std_logic_vector(sum);
  outs_valid <= '1' when steps = FACTOR else '0';
  ins_ready  <= outs_valid and outs_ready;

  process (clk) begin
    if rising_edge(clk) then
      if rst or ins_ready then
        sum   <= (others => '0');
        steps <= 0;
      elsif ins_valid and not outs_valid then
        sum   <= sum + unsigned(ins);
        steps <= steps + 1;
      end if;
    end if;
  end process;
end architecture;

entity f is
  port (x : in std_logic_vector(7 downto 0); x_valid : in std_logic; x_ready : out std_logic);
end entity;
architecture behavioral of f is
  signal fork0_outs_0 : std_logic_vector(7 downto 0);
  signal fork0_outs_0_valid : std_logic;
  signal fork0_outs_0_ready : std_logic;
  signal fork0_outs_1 : std_logic_vector(7 downto 0);
  signal fork0_outs_1_valid : std_logic;
  signal fork0_outs_1_ready : std_logic;
  signal addi0_result : std_logic_vector(7 downto 0);
  signal addi0_result_valid : std_logic;
  signal addi0_result_ready : std_logic;
begin
  fork0 : entity work.my_fork(arch) generic map(2, 8) port map(
    ins => x, ins_valid => x_valid, ins_ready => x_ready,
    outs(0) => fork0_outs_0, outs_valid(0) => fork0_outs_0_valid, outs_ready(0) => fork0_outs_0_ready,
    outs(1) => fork0_outs_1, outs_valid(1) => fork0_outs_1_valid, outs_ready(1) => fork0_outs_1_ready);
  addi0 : entity work.my_add(arch) port map(
    lhs => fork0_outs_0, lhs_valid => fork0_outs_0_valid, lhs_ready => fork0_outs_0_ready,
    
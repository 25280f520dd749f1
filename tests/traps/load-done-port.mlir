// The store waits for the load's done signal, so old is 20. If that signal is offered at once, old is 99.
handshake.func @exchange(%at: index, %v: i32, %word: i32, %loaded: none, %stored: none, ...) -> (i32, none, index, index, i32) attributes {argNames = ["at", "v", "rd_data", "rd_done", "wr_done"], resNames = ["old", "done", "rd_addr", "wr_addr", "wr_data"]} {
  %a:2 = fork [2] %at : index
  %late = buffer [3] seq %a#0 : index
  %wa, %wv, %k = sync %a#1, %v, %loaded : index, i32, none
  sink %k : none
  return %word, %stored, %late, %wa, %wv : i32, none, index, index, i32
}

module counter_bench;
    reg        clock = 0, reset = 0, enable;
    reg  [3:0] step;
    reg  [7:0] expected = 0;
    wire [8:0] state;
    integer    turn, errors = 0;

    counter tested (clock, reset, enable, step, state);

    initial begin
        #1 reset = 1;
        #1 reset = 0;
        for (turn = 0; turn < 5000; turn = turn + 1) begin
            {enable, step} = $random;
            if (enable) expected = expected + step;
            #1 clock = 1;
            #1 clock = 0;
            if (state !== {expected == 0, expected}) errors = errors + 1;
        end
        $display("%0d errors in %0d turns", errors, turn);
    end
endmodule

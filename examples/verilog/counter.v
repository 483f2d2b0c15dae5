// A counter with flip-flops. The bits of `step` are numbered from the most significant.
module counter (
    input            clock,
    input            reset,
    input            enable,
    input      [0:3] step,
    output     [8:0] state
);
    reg [7:0] count;

    always @(posedge clock or posedge reset)
        if (reset) count <= 0;
        else if (enable) count <= count + step;

    assign state = {count == 0, count};
endmodule

// A counter with flip-flops. The bits of `step` are numbered from the most significant.
module counter (
    input            clock,
    input            reset,
    input            enable,
    input      [0:3] step,
    output reg [7:0] count,
    output           zero
);
    always @(posedge clock or posedge reset)
        if (reset) count <= 0;
        else if (enable) count <= count + step;

    assign zero = count == 0;
endmodule

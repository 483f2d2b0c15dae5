// A 12-bit arithmetic and logic unit.
module alu (
    input      [11:0] a,
    input      [11:0] b,
    input      [1:0]  op,
    output reg [11:0] result,
    output reg        carry,
    output            zero
);
    always @* begin
        case (op)
            2'd0: {carry, result} = a + b;
            2'd1: {carry, result} = a - b;
            2'd2: {carry, result} = a & b;
            2'd3: {carry, result} = a ^ b;
        endcase
    end

    assign zero = result == 0;
endmodule

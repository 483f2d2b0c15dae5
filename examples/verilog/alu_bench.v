module alu_bench;
    reg  [11:0] a, b;
    reg  [1:0]  op;
    reg  [12:0] expected;
    wire [11:0] result;
    wire        carry, zero;
    integer     turn, errors = 0;

    alu tested (.a(a), .b(b), .op(op), .result(result), .carry(carry), .zero(zero));

    initial begin
        for (turn = 0; turn < 5000; turn = turn + 1) begin
            {a, b, op} = $random;
            if (turn % 10 == 0) b = a;
            expected = op == 0 ? a + b : op == 1 ? a - b : op == 2 ? a & b : a ^ b;
            #1 if ({zero, carry, result} !== {expected[11:0] == 0, expected}) errors = errors + 1;
        end
        $display("%0d errors in %0d turns", errors, turn);
    end
endmodule

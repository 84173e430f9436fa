# Prints the table of bench/run. Each line of input holds, separated by tabs: system, operation,
# Weft's milliseconds and iterations, the peer's name, milliseconds and iterations. A word in place
# of milliseconds says what went wrong, and makes the exit status 1.

function is_time(field) {
    return field ~ /^[0-9]/
}

function show(field) {
    return is_time(field) ? sprintf(field < 10 ? "%.4f" : "%.1f", field) : field
}

BEGIN {
    FS = "\t"
    layout = "%-32s %-22s %12s %10s  %-20s %12s %10s %7s\n"
    printf layout, "system", "operation", "Weft ms", "iterations", "peer", "peer ms", "iterations", "ratio"
}

{
    operation = $2
    sub(/^spmv/, "product", operation)
    if (!runs[operation]++)
        operations[++operation_count] = operation
    ratio = "-"
    if (is_time($3) && is_time($6)) {
        ratio = sprintf("%.2fx", $6 / $3)
        log_sum[operation] += log($6 / $3)
        timed[operation]++
    } else {
        status = 1
    }
    printf layout, $1, operation, show($3), $4, $5, show($6), $7, ratio
}

END {
    print "\nGeometric mean of the peer's time over Weft's"
    for (i = 1; i <= operation_count; i++) {
        operation = operations[i]
        mean = timed[operation] ? sprintf("%.2fx", exp(log_sum[operation] / timed[operation])) : "-"
        printf "%-22s %7s  on %d of %d systems\n", operation, mean, timed[operation], runs[operation]
    }
    exit status
}

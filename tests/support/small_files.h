/* Small files for the weft program. `square` times (1, 2, 3) is `rhs`. */
#pragma once

#define BANNER "%%MatrixMarket matrix "
static const char square[] =
    BANNER "coordinate real symmetric\n3 3 5\n1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n3 3 2\n";
static const char rectangular[] = BANNER "coordinate real general\n2 3 3\n1 1 1\n1 3 2\n2 2 2\n";
static const char rhs[] = BANNER "array real general\n3 1\n0\n0\n4\n";

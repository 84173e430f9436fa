/* |z| itself. A damping that came from `magnitude` would be up to 1.42 times too large. */
#pragma once

#include "operands.h"
#include "shapes.h"

KERNEL double length_of(wide z)
{
    return WF_COMPLEX ? hypot(real_part(z), imaginary_part(z)) : fabs(real_part(z));
}

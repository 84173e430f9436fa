/* Complex arithmetic for the GPU compilers, which lack C's, with the layout of C's types. */
#pragma once

#define COMPLEX_FUNCTION __device__ __forceinline__

template <typename part> struct complex_of {
    part re, im;

    complex_of() = default;
    COMPLEX_FUNCTION complex_of(part real_value, part imaginary = 0) : re(real_value), im(imaginary)
    {
    }
    template <typename other>
    COMPLEX_FUNCTION explicit complex_of(complex_of<other> z) : re((part)z.re), im((part)z.im)
    {
    }

    friend COMPLEX_FUNCTION complex_of operator+(complex_of a, complex_of b)
    {
        return {a.re + b.re, a.im + b.im};
    }
    friend COMPLEX_FUNCTION complex_of operator-(complex_of a, complex_of b)
    {
        return {a.re - b.re, a.im - b.im};
    }
    friend COMPLEX_FUNCTION complex_of operator*(complex_of a, complex_of b)
    {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }
    /* Dividing through by the size of b first keeps |b|^2 in range. */
    friend COMPLEX_FUNCTION complex_of operator/(complex_of a, complex_of b)
    {
        const part size = fmax(fabs(b.re), fabs(b.im)), re = b.re / size, im = b.im / size;
        const part norm = re * re + im * im;
        return {(a.re * re + a.im * im) / norm / size, (a.im * re - a.re * im) / norm / size};
    }
    friend COMPLEX_FUNCTION bool operator==(complex_of a, complex_of b)
    {
        return a.re == b.re && a.im == b.im;
    }
    friend COMPLEX_FUNCTION bool operator!=(complex_of a, complex_of b)
    {
        return !(a == b);
    }
    COMPLEX_FUNCTION void operator+=(complex_of b)
    {
        *this = *this + b;
    }
    COMPLEX_FUNCTION void operator-=(complex_of b)
    {
        *this = *this - b;
    }
};

typedef complex_of<real> scalar;
typedef complex_of<double> wide;

KERNEL wide make_wide(double re, double im)
{
    return wide(re, im);
}

KERNEL double real_part(wide z)
{
    return z.re;
}

KERNEL double imaginary_part(wide z)
{
    return z.im;
}

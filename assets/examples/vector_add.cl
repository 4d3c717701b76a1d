// Draws nothing. A and B get the same random numbers on every device, and C is compared.
__kernel void add(__global const float *A, __global const float *B, __global float *C)
{
    size_t i = get_global_id(0);
    C[i] = A[i] + B[i];
}

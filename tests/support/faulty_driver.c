// An OpenCL driver with one fault. It is REAL_DRIVER under the platform name NAME, except that the
// function CALL evaluates the expression FAULT, which is written in terms of the functions below.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Every argument and result in OpenCL fits a register, so one signature stands in for them all.
typedef intptr_t Word;
typedef Word (*AnyCall)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

static cl_icd_dispatch *table;
static cl_icd_dispatch real;
static AnyCall replaced;
static Word arguments[11];

static Word proceed(void)
{
    Word *a = arguments;
    return replaced(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]);
}

static Word crash(void)
{
    fputs("the driver's last words\n", stderr);
    signal(SIGSEGV, SIG_DFL);
    return raise(SIGSEGV);
}

// Leaves a file, by which a test knows that the call has been reached.
static Word hang(void)
{
    fclose(fopen("hanging", "w"));
    for (;;)
        pause();
    return 0;
}

// For a call that returns an object, and its status through the argument at `position`.
static Word no_object(int position, cl_int status)
{
    *(cl_int *)arguments[position] = status;
    return 0;
}

static Word flood(void)
{
    for (int line = 0; line < 20000; line++) {
        printf("\033[2J%0200d\n", line);
        fprintf(stderr, "%0200d", line);
    }
    return proceed();
}

// Writes to the worker's connection, as a kernel that strays over a CPU driver's memory could.
static Word garble(const char *bytes, size_t count)
{
    struct stat file;
    for (int descriptor = 3; descriptor < 16; descriptor++)
        if (fstat(descriptor, &file) == 0 && S_ISSOCK(file.st_mode) && write(descriptor, bytes, count) > 0)
            break;
    return proceed();
}

// For clEnqueueReadBuffer: in a read of `bytes` bytes, flips the lowest bit of one float.
static Word flip_bit(Word bytes, int index)
{
    Word status = proceed();
    if (arguments[4] == bytes)
        ((uint32_t *)arguments[5])[index] ^= 1;
    return status;
}

// For clGetProgramBuildInfo: a log of `count` times `text`.
static Word log_of(const char *text, size_t count)
{
    size_t length = strlen(text);
    if (arguments[5])
        *(size_t *)arguments[5] = length * count;
    for (size_t at = 0; arguments[4] && at < count; at++)
        memcpy((char *)arguments[4] + at * length, text, length);
    return CL_SUCCESS;
}

static int exists(const char *path) { return access(path, F_OK) == 0; }

static Word intercept(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k)
{
    Word all[] = { a, b, c, d, e, f, g, h, i, j, k };
    memcpy(arguments, all, sizeof all);
    return FAULT;
}

static cl_int renamed(cl_platform_id platform, cl_platform_info key, size_t capacity, void *value, size_t *size)
{
    if (key != CL_PLATFORM_NAME && key != CL_PLATFORM_VENDOR)
        return real.clGetPlatformInfo(platform, key, capacity, value, size);
    if (value)
        snprintf(value, capacity, "%s", NAME);
    if (size)
        *size = sizeof NAME;
    return CL_SUCCESS;
}

// All of a driver's objects start with a pointer to one table of functions, which is changed in place.
static cl_int list_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    if (!table) {
        void *(*address_of)(const char *) = dlsym(dlopen(REAL_DRIVER, RTLD_NOW), "clGetExtensionFunctionAddress");
        cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = address_of("clIcdGetPlatformIDsKHR");
        cl_platform_id platform;
        list(1, &platform, NULL);
        table = *(cl_icd_dispatch **)platform;
        uintptr_t page = (uintptr_t)table & -(uintptr_t)getpagesize();
        mprotect((void *)page, (uintptr_t)(table + 1) - page, PROT_READ | PROT_WRITE);
        real = *table;
        table->clGetPlatformIDs = list;
        table->clGetPlatformInfo = renamed;
        replaced = (AnyCall)table->CALL;
        table->CALL = (void *)intercept;
    }
    return table->clGetPlatformIDs(capacity, platforms, count);
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return list_platforms;
    return strcmp(name, "clGetPlatformInfo") == 0 ? renamed : NULL;
}

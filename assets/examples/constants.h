// Shared by the host and the first tracer.
#define WIDTH 640
#define HEIGHT 360
#define FAR 1e9f

// The data that the host uploads, in rows of 16 bytes.

#define NO_SPHERE 0xFFFFFFFFu
#define NO_LINK 0xFFFFFFFFu
#define LEAF 0x80000000u

enum { DIFFUSE, METAL, GLASS };
enum { MODE_FLAT, MODE_SHADED, MODE_PATH };

typedef struct {
    float4 center_radius;
    float4 color_material;     // w: the material, as an integer's bits
    float4 emission_parameter; // w: a metal's roughness, or a glass's index of refraction
} Sphere;

// Four children side by side.
typedef struct {
    float4 planes[3][2]; // along each axis, the boxes' low and then their high coordinates
    uint4 links;         // a node's index, or a sphere's with the LEAF bit
    uint4 padding;
} Node;

typedef struct {
    float4 eye;
    float4 to_focus;   // from the eye to the middle of the plane in focus
    float4 pixel_right; // one pixel's step on that plane
    float4 pixel_down;
    float4 lens_right; // the lens's radii
    float4 lens_up;
    float4 horizon;
    float4 zenith;
    uint width, height, mode, depth;
    uint seed, is_orthographic, has_lens, light_count;
} View;

typedef struct {
    __global const Sphere *spheres;
    __global const Node *nodes;
    __global const uint *lights;
    __global const uint *giants; // spheres such as a floor, which are not in the BVH
    uint light_count, giant_count, root;
} World;

typedef struct {
    float3 origin;
    float3 direction; // of unit length
} Ray;

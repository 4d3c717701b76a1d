// Rays from the camera. Only `path` mode spreads them over the pixel and the lens.

static Ray camera_ray(const View *view, uint x, uint y, uint *random)
{
    float across = 0.5f, down = 0.5f;
    float3 lens = splat(0.0f);
    if (view->mode == MODE_PATH) {
        across = random_fraction(random);
        down = random_fraction(random);
        float area = random_fraction(random), turn = random_fraction(random);
        if (view->has_lens) {
            float2 disc = point_on_circle(turn) * root(area);
            lens = scale_add(view->lens_right.xyz, disc.x, view->lens_up.xyz * disc.y);
        }
    }
    // In pixels from the middle of the picture.
    across += fma((float)view->width, -0.5f, (float)x);
    down += fma((float)view->height, -0.5f, (float)y);
    float3 film = scale_add(view->pixel_right.xyz, across, view->pixel_down.xyz * down);

    Ray ray = { view->eye.xyz + lens, view->to_focus.xyz - lens };
    if (view->is_orthographic)
        ray.origin += film;
    else
        ray.direction += film;
    ray.direction = unit(ray.direction);
    return ray;
}

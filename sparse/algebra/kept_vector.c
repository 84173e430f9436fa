#include "kept_vector.h"

wf_kept_vector wf_keep_vector(weft_vector *vector, const char *name, weft_context *context,
                              weft_type type, const wf_layout *layout)
{
    const bool fits = vector && wf_vector_adopt(vector, name, context, type, layout);
    return (wf_kept_vector){fits ? wf_vector_retain(vector) : NULL, name, NULL};
}

void wf_kept_vector_destroy(wf_kept_vector *kept)
{
    wf_array_destroy(kept->copy);
    weft_vector_destroy(kept->vector);
}

const wf_array *wf_kept_values(wf_kept_vector *kept, weft_context *context, const wf_layout *layout)
{
    weft_vector *vector = kept->vector;
    if (!vector || !wf_vector_bring(vector, kept->name, context))
        return NULL;
    if (wf_layout_equal(context, &vector->layout, layout))
        return vector->values;
    if (!kept->copy)
        kept->copy = wf_array_create(context, &layout->count, wf_size_of(vector->type));
    wf_vector_copy_as(context, vector, layout, kept->copy);
    return kept->copy;
}

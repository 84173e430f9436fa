/* An array with a piece in the memory of each lane. Weft allocates it and StarPU orders its use. */
#pragma once

#include "extent.h"

#include <stddef.h>

typedef struct wf_array wf_array;

/* `count` elements of `size` bytes on each lane: not initialised, cleared, or copied from the host
 * (all lanes' elements, end to end). NULL on failure. */
wf_array *wf_array_create(weft_context *context, const wf_extent *count, int64_t size);
wf_array *wf_array_zeros(weft_context *context, const wf_extent *count, int64_t size);
wf_array *wf_array_of(weft_context *context, const wf_extent *count, int64_t size,
                      const void *elements);

/* One cleared record on each lane. */
wf_array *wf_array_record(weft_context *context, int64_t size);

/* The caller's memory, starting at `piece[lane]`. It is used in place where the lanes can reach it,
 * and copied where they cannot; only in the first case do writes reach the caller. */
wf_array *wf_array_borrow(weft_context *context, const wf_extent *count, int64_t size,
                          const void *const *piece, weft_memory memory);

/* An array with no memory of its own, which must be pointed at some that the lanes reach, with all
 * their elements end to end. Work that was submitted keeps the memory that it had. */
wf_array *wf_array_over(weft_context *context, const wf_extent *count, int64_t size);
void wf_array_point(wf_array *array, void *memory);

/* The second tells whether the first was called since it last was, as it is for every write. */
void wf_array_note_write(const wf_array *array);
bool wf_array_take_writes(wf_array *array);

/* Whether a borrowed array is used in place. */
bool wf_can_reach(const weft_context *context, weft_memory memory);

/* Copies the caller's memory to `count` elements of a GPU lane's piece, from `first` on, while the
 * lanes go on with their work. None of that may use these elements, and a wait must have followed
 * the array's creation. */
void wf_array_upload(wf_array *array, int lane, int64_t first, int64_t count, const void *from);

/* The elements of `whole` from `first` on. Its use is ordered as a use of the whole. */
wf_array *wf_array_view(const wf_array *whole, const wf_extent *first);

/* Gives an array on which no work is in flight to a sibling of its context. */
void wf_array_hand_over(wf_array *array, weft_context *sibling);

/* Work that was submitted on the array still sees it. */
void wf_array_destroy(wf_array *array);

/* The same for each of several. */
void wf_array_destroy_all(wf_array *const *arrays, size_t count);
#define WF_DESTROY(...)                                                                            \
    wf_array_destroy_all((wf_array *const[]){__VA_ARGS__},                                         \
                         sizeof((wf_array *const[]){__VA_ARGS__}) / sizeof(wf_array *))

/* Sets all its bytes to 0. */
void wf_array_clear(weft_context *context, wf_array *array);

/* The copies below follow all submitted work, are complete on return, and return false if the
 * context has failed. Their other end is host memory, or device memory if the lane is a GPU. */

/* `count` elements of each lane's piece, end to end. */
bool wf_array_read_all(weft_context *context, const wf_array *array, const wf_extent *count,
                       void *to);
bool wf_array_write_all(weft_context *context, wf_array *array, const wf_extent *count,
                        const void *from);

/* One element of each lane's piece: that at `index`, or the first if `index` is NULL. */
bool wf_array_read_each(weft_context *context, const wf_array *array, const wf_extent *index,
                        void *to);

/* The first bytes of a record that all lanes hold alike. */
bool wf_array_peek(weft_context *context, const wf_array *array, int64_t bytes, void *to);

/* Larger for an array that was made later. */
int64_t wf_array_serial(const wf_array *array);

/* That it holds on all lanes; 0 for NULL. */
int64_t wf_array_bytes(const wf_array *array);

int64_t wf_array_element_size(const wf_array *array);
char *wf_array_memory(const wf_array *array, int lane);
struct wf_handle *wf_array_handle(const wf_array *array, int lane);

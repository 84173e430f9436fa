#include "options.h"

#include <petsc/private/petscimpl.h>

#include <string.h>
#include <strings.h>

enum { MOST_NAME_SIZE = 256 };

static bool describe(int index, weft_option_info *info)
{
    return index < MOST_OPTIONS && weft_option_describe(index, info);
}

/* A key may keep its hyphens, or have PETSc's underscores, which -help shows. */
static PetscErrorCode read_one(PetscObject object, option_items PetscOptionsObject,
                               const weft_option_info *info, char **kept, bool *has_changed)
{
    char name[MOST_NAME_SIZE], help[1024], value[PETSC_MAX_PATH_LEN] = "";
    PetscBool has_hyphens, has_underscores;
    PetscCall(PetscSNPrintf(name, sizeof name, "-weft_%s", info->key));
    PetscCall(PetscOptionsGetString(object->options, object->prefix, name, value, sizeof value,
                                    &has_hyphens));
    for (char *hyphen = name; (hyphen = strchr(hyphen + 1, '-'));)
        *hyphen = '_';
    PetscCall(PetscSNPrintf(help, sizeof help, "%s: %s", info->description, info->values));
    char other[sizeof value] = "";
    PetscCall(PetscOptionsString(name, help, "Weft", *kept ? *kept : info->default_value, other,
                                 sizeof other, &has_underscores));
    const char *given = has_underscores ? other : value;
    if ((has_hyphens || has_underscores) && (!*kept || strcmp(*kept, given) != 0)) {
        PetscCall(PetscFree(*kept));
        PetscCall(PetscStrallocpy(given, kept));
        *has_changed = true;
    }
    return PETSC_SUCCESS;
}

/* All known keys have been read, so what is left under the prefix is a mistake. */
static PetscErrorCode refuse_unknown(PetscObject object)
{
    char start[MOST_NAME_SIZE], unknown[MOST_NAME_SIZE] = "";
    char **names, **values;
    PetscInt count;
    PetscCall(PetscSNPrintf(start, sizeof start, "%sweft_", object->prefix ? object->prefix : ""));
    PetscCall(PetscOptionsLeftGet(object->options, &count, &names, &values));
    for (PetscInt i = 0; i < count; i++)
        if (strncasecmp(names[i], start, strlen(start)) == 0)
            PetscCall(PetscStrncpy(unknown, names[i], sizeof unknown));
    PetscCall(PetscOptionsLeftRestore(object->options, &count, &names, &values));
    PetscCheck(!*unknown, COMM(object), PETSC_ERR_ARG_WRONG,
               "Weft has no option -%s; -help lists those that it has", unknown);
    return PETSC_SUCCESS;
}

PetscErrorCode options_read(option_values *options, PetscObject object,
                            option_items PetscOptionsObject, bool *have_changed)
{
    weft_option_info info;
    *have_changed = false;
    for (int i = 0; describe(i, &info); i++)
        PetscCall(read_one(object, PetscOptionsObject, &info, &options->value[i], have_changed));
    return refuse_unknown(object);
}

PetscErrorCode options_clear(option_values *options)
{
    for (int i = 0; i < MOST_OPTIONS; i++)
        PetscCall(PetscFree(options->value[i]));
    return PETSC_SUCCESS;
}

const char *options_value(const option_values *options, const char *key)
{
    weft_option_info info;
    for (int i = 0; describe(i, &info); i++)
        if (options->value[i] && strcmp(info.key, key) == 0)
            return options->value[i];
    return NULL;
}

PetscErrorCode options_append(const option_values *options, char words[MOST_WORDS_SIZE])
{
    weft_option_info info;
    for (int i = 0; describe(i, &info); i++) {
        const size_t used = strlen(words);
        if (options->value[i])
            PetscCall(PetscSNPrintf(words + used, MOST_WORDS_SIZE - used, " %s=%s", info.key,
                                    options->value[i]));
    }
    return PETSC_SUCCESS;
}

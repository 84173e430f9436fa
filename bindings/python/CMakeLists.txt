# What a wheel holds besides the modules, which pyproject.toml names.
set_property(TARGET weft PROPERTY VERSION) # a wheel cannot hold links, so one name must do
install(TARGETS weft LIBRARY DESTINATION weft/lib COMPONENT weft_python NAMELINK_SKIP)
weft_install_companions(weft/lib/weft weft/licences weft_python weft_python)

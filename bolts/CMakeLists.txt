millrace_part(millrace_bolts .)
target_link_libraries(millrace_bolts PUBLIC millrace_formats PRIVATE CURL::libcurl OpenSSL::Crypto ICU::i18n)

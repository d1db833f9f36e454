<abi-corpus version='2.1'>
  <elf-function-symbols>
    <elf-symbol name='layout_of_sleet_completion' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_counter_description' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_error' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_name' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_option_description' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_peer_status' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_receive_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='layout_of_sleet_send_request' version='LAYOUTS' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_cancel' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_close' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_counter_describe' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_counter_read' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_descriptor' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_endpoint_name' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_explain' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_name_format' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_name_parse' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_name_preview' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_open' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_option_describe' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_options_free' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_options_new' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_options_set' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peek' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_add' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_add_name' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_query' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_peer_remove' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_poll' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_receive' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_post_send' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_receive' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_send' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_status_text' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_version' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='sleet_wait' version='SLEET_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='interface.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='sleet_completion' size-in-bits='512' is-struct='yes' visibility='default' id='812d7c43'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='message_length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='claim' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='status' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='flags' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='496'>
        <var-decl name='operation' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='504'>
        <var-decl name='channel' type-id='b96825af' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_counter_description' size-in-bits='128' is-struct='yes' visibility='default' id='5bdc0ff2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_error' size-in-bits='2048' is-struct='yes' visibility='default' id='a83389bd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='reason' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_name' size-in-bits='448' is-struct='yes' visibility='default' id='3c96b652'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='bytes' type-id='de076c27' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_option_description' size-in-bits='320' is-struct='yes' visibility='default' id='c78519d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='variable' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='argument' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='fallback' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_peer_status' size-in-bits='768' is-struct='yes' visibility='default' id='66d62428'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='3c96b652' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='round_trip_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='window_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='packet_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='paths_working' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='paths_in_use' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='736'>
        <var-decl name='connected' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_receive_request' size-in-bits='576' is-struct='yes' visibility='default' id='1f38080c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='ignore' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='claim' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='sleet_send_request' size-in-bits='512' is-struct='yes' visibility='default' id='befdf7d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='peer' type-id='e6afa1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='buffer' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='length' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tag' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='data' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='context' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='channel' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='sleet_endpoint' type-id='f7783390' id='aa8ad165'/>
    <typedef-decl name='sleet_options' type-id='e6a76081' id='f0da6e0a'/>
    <typedef-decl name='sleet_peer' type-id='9c313c2d' id='e6afa1e8'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <array-type-def dimensions='1' type-id='002ac4a6' size-in-bits='448' id='de076c27'>
      <subrange length='56' type-id='f0981eeb' id='f8137894'/>
    </array-type-def>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='812d7c43' const='yes' id='0bdf7bda'/>
    <pointer-type-def type-id='0bdf7bda' size-in-bits='64' id='a0d01ad0'/>
    <qualified-type-def type-id='5bdc0ff2' const='yes' id='f454e849'/>
    <pointer-type-def type-id='f454e849' size-in-bits='64' id='04a9d3d9'/>
    <qualified-type-def type-id='aa8ad165' const='yes' id='2326b095'/>
    <pointer-type-def type-id='2326b095' size-in-bits='64' id='14e83cad'/>
    <qualified-type-def type-id='3c96b652' const='yes' id='28c2067f'/>
    <pointer-type-def type-id='28c2067f' size-in-bits='64' id='7e6ff7cf'/>
    <qualified-type-def type-id='c78519d9' const='yes' id='61169b68'/>
    <pointer-type-def type-id='61169b68' size-in-bits='64' id='189668e6'/>
    <qualified-type-def type-id='f0da6e0a' const='yes' id='a6e061fa'/>
    <pointer-type-def type-id='a6e061fa' size-in-bits='64' id='8339fa70'/>
    <qualified-type-def type-id='1f38080c' const='yes' id='2aef5d9f'/>
    <pointer-type-def type-id='2aef5d9f' size-in-bits='64' id='4bd083ef'/>
    <qualified-type-def type-id='befdf7d5' const='yes' id='3dffea60'/>
    <pointer-type-def type-id='3dffea60' size-in-bits='64' id='e3ddd27e'/>
    <pointer-type-def type-id='812d7c43' size-in-bits='64' id='9ce08b23'/>
    <pointer-type-def type-id='5bdc0ff2' size-in-bits='64' id='b39920c0'/>
    <pointer-type-def type-id='aa8ad165' size-in-bits='64' id='c52c4526'/>
    <pointer-type-def type-id='c52c4526' size-in-bits='64' id='70b0b1e4'/>
    <pointer-type-def type-id='a83389bd' size-in-bits='64' id='1abb7ecd'/>
    <pointer-type-def type-id='3c96b652' size-in-bits='64' id='92488c60'/>
    <pointer-type-def type-id='c78519d9' size-in-bits='64' id='88f9cad1'/>
    <pointer-type-def type-id='f0da6e0a' size-in-bits='64' id='e0fc24f9'/>
    <pointer-type-def type-id='e6afa1e8' size-in-bits='64' id='44037d2d'/>
    <pointer-type-def type-id='66d62428' size-in-bits='64' id='a26c6f7e'/>
    <pointer-type-def type-id='1f38080c' size-in-bits='64' id='a799d43a'/>
    <pointer-type-def type-id='befdf7d5' size-in-bits='64' id='6bf85a25'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='sleet_endpoint' is-struct='yes' visibility='default' is-declaration-only='yes' id='f7783390'/>
    <class-decl name='sleet_options' is-struct='yes' visibility='default' is-declaration-only='yes' id='e6a76081'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='sleet_version' mangled-name='sleet_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_version@@SLEET_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='sleet_status_text' mangled-name='sleet_status_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_status_text@@SLEET_0.1'>
      <parameter type-id='95e97e5e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='sleet_option_describe' mangled-name='sleet_option_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_option_describe@@SLEET_0.1'>
      <parameter type-id='b59d7dce'/>
      <return type-id='189668e6'/>
    </function-decl>
    <function-decl name='sleet_options_new' mangled-name='sleet_options_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_options_new@@SLEET_0.1'>
      <return type-id='e0fc24f9'/>
    </function-decl>
    <function-decl name='sleet_options_set' mangled-name='sleet_options_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_options_set@@SLEET_0.1'>
      <parameter type-id='e0fc24f9'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_options_free' mangled-name='sleet_options_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_options_free@@SLEET_0.1'>
      <parameter type-id='e0fc24f9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_open' mangled-name='sleet_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_open@@SLEET_0.1'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='70b0b1e4'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_close' mangled-name='sleet_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_close@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_endpoint_name' mangled-name='sleet_endpoint_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_endpoint_name@@SLEET_0.1'>
      <parameter type-id='14e83cad'/>
      <parameter type-id='92488c60'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_name_parse' mangled-name='sleet_name_parse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_name_parse@@SLEET_0.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='92488c60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_name_format' mangled-name='sleet_name_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_name_format@@SLEET_0.1'>
      <parameter type-id='7e6ff7cf'/>
      <parameter type-id='26a90f95'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_name_preview' mangled-name='sleet_name_preview' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_name_preview@@SLEET_0.1'>
      <parameter type-id='8339fa70'/>
      <parameter type-id='92488c60'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_add' mangled-name='sleet_peer_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_add@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='44037d2d'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_add_name' mangled-name='sleet_peer_add_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_add_name@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='7e6ff7cf'/>
      <parameter type-id='44037d2d'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_remove' mangled-name='sleet_peer_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_remove@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peer_query' mangled-name='sleet_peer_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peer_query@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='a26c6f7e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_send' mangled-name='sleet_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_send@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_receive' mangled-name='sleet_receive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_receive@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e6afa1e8'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_send' mangled-name='sleet_post_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_send@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='e3ddd27e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_post_receive' mangled-name='sleet_post_receive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_post_receive@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='4bd083ef'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_cancel' mangled-name='sleet_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_cancel@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_peek' mangled-name='sleet_peek' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_peek@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='4bd083ef'/>
      <parameter type-id='9ce08b23'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_poll' mangled-name='sleet_poll' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_poll@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='9ce08b23'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_wait' mangled-name='sleet_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_wait@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='9ce08b23'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_descriptor' mangled-name='sleet_descriptor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_descriptor@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='sleet_explain' mangled-name='sleet_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_explain@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='a0d01ad0'/>
      <parameter type-id='1abb7ecd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='sleet_counter_describe' mangled-name='sleet_counter_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_counter_describe@@SLEET_0.1'>
      <parameter type-id='b59d7dce'/>
      <return type-id='04a9d3d9'/>
    </function-decl>
    <function-decl name='sleet_counter_read' mangled-name='sleet_counter_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='sleet_counter_read@@SLEET_0.1'>
      <parameter type-id='c52c4526'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='layout_of_sleet_error' mangled-name='layout_of_sleet_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_error@@LAYOUTS'>
      <parameter type-id='1abb7ecd'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_option_description' mangled-name='layout_of_sleet_option_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_option_description@@LAYOUTS'>
      <parameter type-id='88f9cad1'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_name' mangled-name='layout_of_sleet_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_name@@LAYOUTS'>
      <parameter type-id='92488c60'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_peer_status' mangled-name='layout_of_sleet_peer_status' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_peer_status@@LAYOUTS'>
      <parameter type-id='a26c6f7e'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_send_request' mangled-name='layout_of_sleet_send_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_send_request@@LAYOUTS'>
      <parameter type-id='6bf85a25'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_receive_request' mangled-name='layout_of_sleet_receive_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_receive_request@@LAYOUTS'>
      <parameter type-id='a799d43a'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_completion' mangled-name='layout_of_sleet_completion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_completion@@LAYOUTS'>
      <parameter type-id='9ce08b23'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='layout_of_sleet_counter_description' mangled-name='layout_of_sleet_counter_description' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='layout_of_sleet_counter_description@@LAYOUTS'>
      <parameter type-id='b39920c0'/>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
</abi-corpus>

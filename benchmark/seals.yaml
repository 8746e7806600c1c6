seals:
  h-02cc213c:
    round: 2
    digest: f79ea07d43e4de7eadb2985becb1b4537ef3e9e72a9e1e34bc36a3061be1be11
  h-03c781c8:
    round: 2
    digest: b9da6f14af96b708dceb3f51f1c64a5647b1abf0934ea71cd3bd300907f25d71
  h-03c9c773:
    round: 2
    digest: 615707cff8b0f5438f24f8b6d25dba8fb1e4848a3d0fffd39def11f279e1ac14
  h-03f8a183:
    round: 2
    digest: 40bfcf884a682426d6fc0427cee6dfaec734a4458aa63b2532307eb8c4790863
  h-05ce3210:
    round: 2
    digest: c6900abfee0771088053d8704baeb1949930c9574651719b35c2394446cf7f03
  h-064e19cb:
    round: 2
    digest: 043fd762ffab643f2aa298119fda0838adedf15de0cf27db72d1701c81f1ff6a
  h-09ee5a4b:
    round: 2
    digest: b7833f55bd0296409f4289008365eb4226615160ebf3a3fa1722d6474bd82304
  h-0ab56709:
    round: 2
    digest: 4af9fd7a06dceca7494d9438368dfe31ebcca42dabd6cbeea7d8cddf35d81f9e
  h-0eeebdc2:
    round: 2
    digest: f188ba72264e416d38cbd0a74cb5036a7125d6c2d62813be9c3a64fb9f9a1c4d
  h-0f7aa7db:
    round: 2
    digest: c9e20369bf90e9159e1d18c25dda998b60e63abf5c6f82a86b019495e95283fc
  h-28545e2b:
    round: 2
    digest: 72dcebcac4ff0114193f458777e0e6cb8d1259671842a54c3dd0caa6f16ee765
  h-2b4d80bc:
    round: 2
    digest: bed3a170354ab4333b11a6a96d2e12b673f7adda1cb533a9c7f19026da219787
  h-2e72b83a:
    round: 2
    digest: b13dc210d985beb372482cc63f6a1009493909873ae614e567c0f76675684cc1
  h-3207eaf6:
    round: 2
    digest: 66fd63f296d8f2361f5fc1e59773710547bf7c390e7e9a23b7c32ddaabb41483
  h-32949dea:
    round: 2
    digest: a72f321d747280637c42646885679d9569e11b4038dae0d188e3b8a6d24aba6a
  h-341e5620:
    round: 2
    digest: d5e7ce4b3fb52fb81a94cc29327afd11f613b13beff7e9ae7b5621cfa400f0ee
  h-46aa6dcc:
    round: 2
    digest: 9d5f7b3dff7d48f5f32a4c81c468f1b80dcbab2790baa303e238fbb114c2856a
  h-4b6b1bd0:
    round: 2
    digest: 6971f1c582dc9b14ed2aa313e05b231001fad5574dc7132bbeac2b5b3ba67395
  h-4f256f01:
    round: 2
    digest: 604b1a689b8779779b707a71ebdb1a97df81214508161918e682c99c6472e34f
  h-4f3fdeee:
    round: 2
    digest: 8d427485ff93c37e6fcfb7890b615d924c97b4310d8eff0787797dde7207a3ba
  h-4fe5bae1:
    round: 2
    digest: 56c59ba1eb8530cedf5ed215f02aa94c0d4aa4ddfbc63e9fbbe25ae463e01b73
  h-50f6f253:
    round: 2
    digest: 60c81a762257dccd00b207a3ae199822a2d141067156100385eb02996f177aff
  h-5164ee11:
    round: 2
    digest: 74f873e35225dd7bb2bfa210b600f964ee9941ebd73a62fd18de192f0aa63f66
  h-537584e0:
    round: 2
    digest: 47157cfed59e5260b42fb4bdc8fb4e0282cc7e548a5852e216ce2ec68e69cf73
  h-53e43e72:
    round: 2
    digest: e94da641245ed17f4fddc4093e56ce36d96a284058240aaa75ded9984b55c102
  h-5fed5d0c:
    round: 2
    digest: 5f79d14c0e7a4ebeeb413d05ff05c907bd15f736393688ff58e1bdb1077f3c61
  h-6123f2ee:
    round: 2
    digest: ee3d3e725db1809e419ed8cd809a4bfc8d4b1d73bc1c901d5a67af4e73d2f61d
  h-6675e59e:
    round: 2
    digest: 0ff7aa06113646b19dc2b2efa8800d9b1089b52614fd641f67b709a5c25ab636
  h-6778c97c:
    round: 2
    digest: 8e2e9bfa5fdbd51330770fb0273d2d1dc32b8f3ab611a40b559f97b5d1efc299
  h-6f628152:
    round: 2
    digest: c1c8fd819be270d772df07aac918d65ffd3f6ae49457b351c9db9e9ad39d1ad8
  h-6fde595a:
    round: 2
    digest: 82c06a62f9a86c26b7a3e03791ad4216415749c8a4cc93ea457be7291f697219
  h-71a50d29:
    round: 2
    digest: f8a6bc4fd930913a5cc26eb1ef00df12f7a5dc0d784ca894238b27df4002dfba
  h-78f455bf:
    round: 2
    digest: 21eafaeb4a0e9066656b20dd79a2b29abcb32e6c1c2d95a6992935479f4d3494
  h-7ad4deae:
    round: 2
    digest: 5ebd62646144c812316dc582189dac2caf037b26b41320b36fceb2928dbbf26c
  h-8403f510:
    round: 2
    digest: a8fc186f1a994c45a46fd39314ebb04830c1a8f6c5ac32b3d7b284064c32e52a
  h-86267f60:
    round: 2
    digest: 68b06c04f9b5b9a3f72beee2266b395d2f4b62fe89a98c95cf4df7d7f5f2f027
  h-8ccedf01:
    round: 2
    digest: b391e4ccd117c1ff006208eec34443782a0b0b52b5401ad4370c214e4fae95d3
  h-934c24c5:
    round: 2
    digest: 4a492c10f5835d0e6c63c7a3f3983635c92b9ae62dc0ca8776a88d412a1cd674
  h-9895195d:
    round: 2
    digest: d2fbc52409a12e5188e702333edaad0e7e9b4fa863880a2f70692c0da313b134
  h-98abc9b0:
    round: 2
    digest: 9828e6737950342530964eb1e822f376afffe854cb83d02ca238e07596062562
  h-9a22822b:
    round: 2
    digest: b400636f40adab23cb450299f3635bf88b362968cb7aa74f9f63827765cd8923
  h-a0d1b997:
    round: 2
    digest: 4dd427ab7cd447c0ba5b812f4595d73ba03961ea42be34967f450244a96fcf6f
  h-a15a3475:
    round: 2
    digest: cef44a8b54d21dac8de06e48f0bf927f92f67954bb054333023d4d716d6e9609
  h-ac524235:
    round: 2
    digest: 8506915e8d9b6e684e7f0beac9d7a93ac8cfc405c0e5870b94ea5f0a7e9ab589
  h-b218f79f:
    round: 2
    digest: 9dc5def9f51b1e902cca2cf822f1ed1fecc673536a5fc9874a3cf8dc9404c7aa
  h-b45a6276:
    round: 2
    digest: 3a56e9049ca9232c928e962e880057fa2e007e2bbf0a914ceceb53f72d262d76
  h-b837d654:
    round: 2
    digest: 00bc3a181578187e777998eb06f47574bb4294402b5a61c1047ffa09ee28571f
  h-bdca1f57:
    round: 2
    digest: cbccf4a6c10998dc3d0330f5e1a5c44e1f6d5eead3c4fb59ee4f23683cdb0993
  h-bde0939c:
    round: 2
    digest: f7776fc5d83a11d9df3e1822d5584880ea4905ad0d2d7879d2a672517117007c
  h-bf3da9dd:
    round: 2
    digest: 0a0b98dd52b72ff71ee7b35d7b7415b98f9ae5bd535238551770076d10862bb7
  h-c4c0ca48:
    round: 2
    digest: 3ca655cb06e4d923d1a5285018a3ba8e0ce3bbe81ecf58756dd82766ea7f8795
  h-d032579c:
    round: 2
    digest: 23fac2f40b107cc30833f196790b58d294dd0af21baa9c8830093a8674c8be0d
  h-d16495af:
    round: 2
    digest: 0e9b5d8f33b8d10c83401f21b2f949288fa18e4a9e1d750fa6a963952cdb7cd6
  h-d2e22a4a:
    round: 2
    digest: b86a51c9d4ab9eecebaf205a9190400c4b0e7569d3978f2d8dacc3d835e6b230
  h-d3ed79f6:
    round: 2
    digest: 603e7b3d11bfbe0ce15b7530bbcff77bbce2d1b6a5e6bb1312cb902961780310
  h-df07195c:
    round: 2
    digest: 84b658be7f6f58f04ca5c53e1a4d3c52fa7092ce8428e81f1f03d6aaba99221c
  h-e33b1c58:
    round: 2
    digest: c5ef10dc68272b80285e801af32d451880183488857024d003bbcdde36c28cf4
  h-e65a12a6:
    round: 2
    digest: 14fea9d65a2c2b0bdeb891e27cb0eedc2f415e52cd28890b7333255dcf7f157f
  h-e7953cc0:
    round: 2
    digest: 406271bbf500d6659e1555953866d2595ab637a5b5845afd1ddff31880667d33
  h-f3dad350:
    round: 2
    digest: 5cd3dc39c3fbe1cdd025f06d8de68ac55a4c79e718ab6222ccdb1383ac6b26ca
  h-f507d3ef:
    round: 2
    digest: 89fe4a430a4460a95dd1db8bd9d15e9ec523c768a7d6dbc357f632aa792414b8
  h-fdcf22a0:
    round: 2
    digest: 614b2520b0c0dd0ad4d840df6a2968473c7b5ff70d74741a6c7d89de73ceaae6
  h-fe37478d:
    round: 2
    digest: b9fb54d46a2eff25b73981f86a04641d1ecb6e1d3cefba8473f58e9d8ebf42f7

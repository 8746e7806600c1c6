seals:
  h-05ce3210:
    round: 1
    digest: 3ec0aac5a571f375d70a254c9f6f2010b73b2501652bfb3a669e0fbe038b794f
  h-09ee5a4b:
    round: 1
    digest: 4061132a3a6ca2733021f5e089810bb1674c885d428b5c9e7327f89fe43b4b04
  h-0eeebdc2:
    round: 1
    digest: 79ba1bfe548e4351ea352da26fc3468783f52d8014651c05ab14153de55c8f04
  h-0f7aa7db:
    round: 1
    digest: 521b47b3d6f020648308a4ee4c0fa6366d4b3c07bf114644200d9fc46e7680d9
  h-3207eaf6:
    round: 1
    digest: 74f1f770dcfcc7e2da2676ff1ed85b3ab969b8c40a4d311f13d8735092fc579d
  h-4f256f01:
    round: 1
    digest: a07dba0515c31f28c0695cc538132373de57f182819a22fd6f452d816cfa200d
  h-4f3fdeee:
    round: 1
    digest: 9d6a9a6502f0d4f2d5aff3f4ad9019b43c9cf9164d4d8d75e56ba14cca83d67b
  h-4fe5bae1:
    round: 1
    digest: da2f3ef64895fac85cef7034ceafe80fbde2fe1ae4923f131d1f09a2bc418c3c
  h-50f6f253:
    round: 1
    digest: 8d80b6afc0f85b9ba1515e0127591dc5f5390ea4015184a4b860c2e3222c6ee1
  h-5164ee11:
    round: 1
    digest: 8c2ab597738099d66d8d7775323c538068c97d2a0b288fea58170125a96fdf4a
  h-53e43e72:
    round: 1
    digest: d4b4f5c1d67e848ca343135c66a5d16ddb5620fabb72241722b010078030a006
  h-6675e59e:
    round: 1
    digest: 30aba414a05de05c026a8d9190b24ced05c7b4829ef9b12281bff339171bbe0b
  h-6778c97c:
    round: 1
    digest: ff20e4a05819a67550b9aa6bbbf1a280de3fb64cebdfac271831be762e8d4b74
  h-6fde595a:
    round: 1
    digest: 6da85a3b63c80218bfba0a17c854f153612d0527eae240f2f0b102cc1b627eaf
  h-78f455bf:
    round: 1
    digest: 93c0d94f5bfe95bccb068522e3885f12c100166438cbb75b011c86837129efa5
  h-7ad4deae:
    round: 1
    digest: 62dabd4355ba2d78d7bed9e9da3d105b74024f0b43730afb72bed237552a9082
  h-86267f60:
    round: 1
    digest: 60c29d77bd9eecb41a071f3a8b4e39744332c294765c3ef082e4f80674b298da
  h-8ccedf01:
    round: 1
    digest: 74d28ea2352682fbe430913a3ff8242c52f6ca52009fa21fc9875109e5b12b17
  h-934c24c5:
    round: 1
    digest: 5515cf553aa96d2bbb6dd1abe687954022334d1c1dd45a2be5c5354998db639e
  h-9895195d:
    round: 1
    digest: e21bddddc71118e4137f80eec158b7b7ab9c57381ed7b81fb3fe22c325a63de9
  h-9a22822b:
    round: 1
    digest: 1d2ee7d6b1b566c54c81c0546203615a9ffbe39d9edf97c5ca52356cd7a34838
  h-a0d1b997:
    round: 1
    digest: 7632ff50ed5b8ba2b531336ffd9b520e96083812d68d37eebf509f6f7ea13ab4
  h-bdca1f57:
    round: 1
    digest: 8e2d58b432f5e7615be431b9e0ae6ecb779cadffaffe005eb173bd4effbfc6bf
  h-bde0939c:
    round: 1
    digest: a47ccf1130ba035f71a84ef0943db4722833c53c71abe910de2b20ba8501c2c6
  h-bf3da9dd:
    round: 1
    digest: aca472778601932428fbf38bee95b4868a1093d26bd9c6c2fcb520e889de0a84
  h-d032579c:
    round: 1
    digest: e7898a033ab3f46da316b2759012fd8b721158d255ee9ede52ff81e0743d21d8
  h-d16495af:
    round: 1
    digest: c11b76372200c2b6e43f4206106b4cc92c27c8723008c0720b86cd40dd020d75
  h-d3ed79f6:
    round: 1
    digest: 804a1c7512f729a8be0224c5253263f69caf45ac8cda2da573c474463682243e
  h-e33b1c58:
    round: 1
    digest: a7f727fb2e98d039ff6c8b33a40b8661fa6b1e22d38550529d523c2df19e0406
  h-e65a12a6:
    round: 1
    digest: 96af4ba58f36fd86fac68680700e3cacca77715547bcfb0af43a1cabe37128c2
  h-e7953cc0:
    round: 1
    digest: fe2882b1497c00671925cdde30bd639310243708ca161a6b283981c3bb5da0f4
  h-f507d3ef:
    round: 1
    digest: 51daaffb94c75c1cca7079bf96333f1271304a289b99043abb1bb8630c3b1652
  h-fdcf22a0:
    round: 1
    digest: f5b36bc24fa9196cb80176263676d12fce19e49ac5a08e03bdf38d06a39c5f59

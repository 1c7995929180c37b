z
acmekkkkkkkkkkkkkkkk 